"""Decides on cameras' walks as they arrive, and keeps one name off two people at once."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.recognition.decision import Decision
from gaitwatch.recognition.evidence import MEMORY_S, RecentWalks, TrackedWalk
from gaitwatch.recognition.walk_matcher import WalkMatcher
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.schema.events import Event
from gaitwatch.schema.fields import moment
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.sources import Sources
from gaitwatch.storage.events import OVERLAP_S, EventStore
from gaitwatch.storage.kept_walks import KeptWalk

EVENT_CANDIDATES = 5
LIVE_CLAIM_S = 2.0  # someone with a provisional match is taken to stay in view until their next cycle
MATCH_KEPT_S = 7 * 86400


class LiveMatcher:
    """Turns cameras' observations into events."""

    def __init__(self, gallery: Gallery, sources: Sources, events: EventStore, event_s: float = math.inf) -> None:
        """`event_s` is how long events are kept, which no walk outlasts."""
        self._gallery = gallery
        self._sources = sources
        self._events = events
        self._event_s = event_s
        self._recent: dict[str, RecentWalks] = defaultdict(RecentWalks)
        self._provisional: dict[str, list[Event]] = defaultdict(list)  # each track's latest match, by camera
        self._noting = threading.Lock()

    def decide(self, camera: CameraConfig, observed: CameraObservation) -> Event | None:
        """A final walk is stored too. None if it was stored before."""
        walk = observed.walk
        decision = self._identify(camera, observed)

        def report(decision: Decision) -> Event:
            return Event.decided(walk, decision, camera=camera.id, time=moment(observed.began_at), final=walk.final)

        def settle(stored: Iterable[Event]) -> Event:
            others = (*stored, *self._provisional[camera.id])
            if any(_outranks(other, event) for other in others):
                return report(decision.with_name_taken())
            return event

        def to_keep(settled: Event) -> KeptWalk | None:
            expires_at = observed.began_at + min(
                MATCH_KEPT_S if settled.subject else camera.keep_unknown_s, self._event_s
            )
            if walk.outlines and (settled.subject or camera.keep_unknown_h) and expires_at > time.time():
                return KeptWalk(walk.signature, walk.outlines.archive, expires_at)
            return None

        event = report(decision)
        if walk.final:
            return self._events.add(observed.id, event, walk.preview, settle, to_keep)
        return settle(self._events.concurrent_matches(event)) if event.subject else event

    def forget_old_walks(self) -> None:
        for recent in list(self._recent.values()):
            recent.forget_before(time.time() - MEMORY_S)

    def note(self, event: Event) -> None:
        """Of any replica's decision."""
        since = _span(event)[1] - OVERLAP_S
        with self._noting:
            held = self._provisional[event.camera]
            others = [each for each in held if each.track != event.track and _span(each)[1] > since]
            self._provisional[event.camera] = [*others, event] if event.subject and not event.final else others

    def _identify(self, camera: CameraConfig, observed: CameraObservation) -> Decision:
        walk = observed.walk
        recogniser = self._gallery.model().recogniser
        source_stats = self._sources.statistics(camera.id)
        matcher = WalkMatcher(recogniser, camera.id, source_stats, self._sources.learn, self._recent[camera.id])
        clock_s = observed.began_at - walk.start_s
        tracked = TrackedWalk(walk.signature, walk.track, observed.began_at, observed.ended_at, clock_s)
        rule = partial(recogniser.identify, far=camera.far, top=EVENT_CANDIDATES, provisional=not walk.final)
        _, (decision,) = matcher.match(tracked, rule, final=walk.final)
        return decision


def _span(event: Event) -> tuple[float, float]:
    began_at = event.time.timestamp()
    return began_at, began_at + event.end_s - event.start_s + (0 if event.final else LIVE_CLAIM_S)


def _outranks(held: Event, new: Event) -> bool:
    """A stored event cannot be taken back; a provisional one gives way to a better score."""
    (held_from, held_until) = _span(held)
    (new_from, new_until) = _span(new)
    at_once = held.track != new.track and held_from < new_until and new_from < held_until
    return held.subject == new.subject and at_once and (held.final or (held.score or 0) >= (new.score or 0))
