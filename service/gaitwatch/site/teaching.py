"""Teaching from events: a person says whose the kept walks are. Nothing here runs without their word."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from gaitwatch.gait import archive
from gaitwatch.pipeline.observation import Observation, Observed
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.schema.subjects import Enrolment
from gaitwatch.schema.teaching import MAX_EVENTS, UNDO_S, Assignment, UnnamedWalks, WalkGroup
from gaitwatch.schema.walks import DecisionReport
from gaitwatch.site.clips import Clip
from gaitwatch.site.enrolment import EnrolmentOptions
from gaitwatch.site.event_log import EventLog
from gaitwatch.site.gallery import Gallery, signature_of
from gaitwatch.site.grouping import UnnamedWalk, grouped
from gaitwatch.site.sources import Sources
from gaitwatch.site.subjects import Subjects
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.kept_walks import KeptWalkStore, not_kept

LEADS = 3
COMBINED_WALKS = 8  # of a group, the latest: more add little


@dataclass(frozen=True)
class Teaching:
    """The use cases of kept walks."""

    kept: KeptWalkStore
    events: EventLog
    subjects: Subjects
    gallery: Gallery
    sources: Sources
    audit: AuditLog

    def unnamed(self, camera: str | None, actor: str) -> UnnamedWalks:
        """This compares passers-by with everyone, so it is a search: audited, and refused while paused."""
        self.subjects.policy.check_search()
        recogniser = self.gallery.model().recogniser
        events = self.events.feed.named(self.events.store.unnamed(camera, MAX_EVENTS))
        signatures = self.kept.signatures([event.id for event in events if event.id], signature_of)
        by_camera = defaultdict(list)
        for event in events:
            if event.id and (signature := signatures.get(event.id)):
                scored = recogniser.score(signature, event.camera, self.sources.statistics(event.camera))
                by_camera[event.camera].append(UnnamedWalk(event, signature, scored))
        groups = [self._report(group, recogniser) for walks in by_camera.values() for group in grouped(walks)]
        if events:
            self.audit.record(actor, "kept_walks.view", walks=len(events))
        waiting = self.kept.unnamed_by_camera()
        return UnnamedWalks(
            groups=sorted(groups, key=lambda group: -len(group.events)),
            waiting=waiting.get(camera, 0) if camera else sum(waiting.values()),
        )

    def assign(self, subject_id: str, assignment: Assignment, actor: str) -> Enrolment:
        """All or nothing. Each walk's source is its camera."""
        clips = [self._clip(event_id) for event_id in sorted(set(assignment.events))]
        source = mode(clip.camera for clip in clips)
        options = EnrolmentOptions(source=source, force=assignment.force, expect=assignment.expect)
        return self.subjects.enrol(subject_id, clips, options, actor)

    def dismiss(self, event_ids: Sequence[int], actor: str) -> None:
        self.kept.dismiss(set(event_ids), actor)

    def undo(self, event_ids: Sequence[int], actor: str) -> None:
        """A subject who was made by the assignment, and has nothing else, goes too."""
        store = self.gallery.store
        for subject in store.undo_teaching(set(event_ids), actor):
            if subject.created_at > time.time() - UNDO_S and not store.digests(subject):
                store.delete(subject.id, False, actor)
        self.gallery.model()  # drops the walks from the model before the answer

    def _clip(self, event_id: int) -> Clip:
        event = self.events.store.get(event_id)
        if not (outlines := self.kept.outlines(event_id)):
            raise not_kept(event_id)
        walk = Observation.of(archive.unpack(outlines), keep_outlines=True)  # by the present population model
        filmed_at = event.time.timestamp()
        return Clip(
            f"Event {event_id}", Observed([walk], []), camera=event.camera, filmed_at=filmed_at, event_id=event_id
        )

    def _report(self, group: Sequence[UnnamedWalk], recogniser: Recogniser) -> WalkGroup:
        latest = group[0].event
        decision = recogniser.identify([walk.scored for walk in group[:COMBINED_WALKS]], latest.far, LEADS)
        combined = DecisionReport(**DecisionReport.fields_of(decision)).named(self.gallery.current().identities)
        return WalkGroup(camera=latest.camera, events=[walk.event for walk in group], combined=combined)
