"""Decides on cameras' walks as they arrive, and keeps one name off two people at once."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.recognition.decision import Decision
from gaitwatch.recognition.evidence import MEMORY_S, RecentWalks, TrackedWalk
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.walk_matcher import WalkMatcher
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.schema.events import Event
from gaitwatch.schema.fields import moment
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.sources import Sources
from gaitwatch.storage.events import OVERLAP_S, EventStore, NewEvent
from gaitwatch.storage.kept_walks import KeptWalk

EVENT_CANDIDATES = 5
LIVE_CLAIM_S = 2.0  # someone with a provisional match is taken to stay in view until their next cycle
MATCH_KEPT_S = 7 * 86400

Track = tuple[str, int]  # a camera, and its number for a person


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

    def decide(self, cameras: Mapping[str, CameraConfig], batch: Sequence[CameraObservation]) -> list[Event]:
        """Final walks are stored too, and left out if they were stored before."""
        if not batch:
            return []
        recogniser = self._gallery.model().recogniser
        provisional = []
        final = []
        ended: frozenset[Track] = frozenset()
        for observed in batch:
            camera = cameras[observed.camera]
            decision = self._identify(recogniser, camera, observed)
            event = _report(observed, decision)
            settle = partial(self._settle, observed, decision, event, ended)
            new = NewEvent(observed.id, event, observed.walk.preview, settle, partial(self._to_keep, camera, observed))
            if event.final:
                final.append(new)
                ended |= {(event.camera, event.track)}
            else:
                provisional.append(new)
        return self._claimed(provisional) + (self._events.add(final) if final else [])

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

    def _claimed(self, provisional: Sequence[NewEvent]) -> list[Event]:
        """Each is noted at once, since the next may want the same name."""
        matches = [new.event for new in provisional if new.event.subject]
        stored = self._events.concurrent_matches(matches) if matches else []
        settled = []
        for new in provisional:
            settled.append(new.settle(stored) if new.event.subject else new.event)
            self.note(settled[-1])
        return settled

    def _settle(
        self, observed: CameraObservation, decision: Decision, event: Event, ended: Set[Track], stored: Iterable[Event]
    ) -> Event:
        """The tracks that `ended` earlier in the batch claim no name any more, though that is not yet noted."""
        claims = (each for each in self._provisional[event.camera] if (each.camera, each.track) not in ended)
        if any(_outranks(other, event) for other in (*stored, *claims)):
            return _report(observed, decision.with_name_taken())
        return event

    def _to_keep(self, camera: CameraConfig, observed: CameraObservation, settled: Event) -> KeptWalk | None:
        walk = observed.walk
        expires_at = observed.began_at + min(MATCH_KEPT_S if settled.subject else camera.keep_unknown_s, self._event_s)
        if walk.outlines and (settled.subject or camera.keep_unknown_h) and expires_at > time.time():
            return KeptWalk(walk.signature, walk.outlines.archive, expires_at)
        return None

    def _identify(self, recogniser: Recogniser, camera: CameraConfig, observed: CameraObservation) -> Decision:
        walk = observed.walk
        source_stats = self._sources.statistics(camera.id)
        matcher = WalkMatcher(recogniser, camera.id, source_stats, self._sources.learn, self._recent[camera.id])
        clock_s = observed.began_at - walk.start_s
        tracked = TrackedWalk(walk.signature, walk.track, observed.began_at, observed.ended_at, clock_s)
        rule = partial(recogniser.identify, far=camera.far, top=EVENT_CANDIDATES, provisional=not walk.final)
        _, (decision,) = matcher.match(tracked, rule, final=walk.final)
        return decision


def _report(observed: CameraObservation, decision: Decision) -> Event:
    walk = observed.walk
    return Event.decided(walk, decision, camera=observed.camera, time=moment(observed.began_at), final=walk.final)


def _span(event: Event) -> tuple[float, float]:
    began_at = event.time.timestamp()
    return began_at, began_at + event.end_s - event.start_s + (0 if event.final else LIVE_CLAIM_S)


def _outranks(held: Event, new: Event) -> bool:
    """A stored event cannot be taken back; a provisional one gives way to a better score."""
    if (held.subject, held.camera) != (new.subject, new.camera):
        return False
    (held_from, held_until) = _span(held)
    (new_from, new_until) = _span(new)
    at_once = held.track != new.track and held_from < new_until and new_from < held_until
    return at_once and (held.final or (held.score or 0) >= (new.score or 0))
