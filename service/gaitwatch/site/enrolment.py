"""Checks clips before their walks are stored, and says how good the enrolment is."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gaitwatch.embedding.views import VIEWS, View
from gaitwatch.errors import ConflictError, InputError
from gaitwatch.gait.reasons import ADVICE
from gaitwatch.gait.walk import main_reason
from gaitwatch.pipeline.observation import Observation
from gaitwatch.recognition.labels import Rival, is_misfit, rivals
from gaitwatch.recognition.occasions import LabelledWalk
from gaitwatch.schema.fields import moment
from gaitwatch.schema.subjects import GOOD_WALKS, EnrolledWalk, Enrolment, EnrolmentWarning, SubjectReport
from gaitwatch.schema.walks import SkippedInFile
from gaitwatch.site.clips import Clip
from gaitwatch.site.gallery import Gallery, Roster
from gaitwatch.storage.subjects import NewWalk, Person, Subject

COMPARED_WALKS = 40  # of the subject's, the latest


@dataclass(frozen=True)
class EnrolmentOptions:
    calibration_only: bool = False
    source: str | None = None
    track: int | None = None  # the walker to take from a clip that shows several
    force: bool = False
    may_search: bool = True  # whether walks may be compared with other people's


def enrol(gallery: Gallery, subject_id: str, clips: Sequence[Clip], actor: str, options: EnrolmentOptions) -> Enrolment:
    """All or nothing."""
    walks = [(clip, walk) for clip in clips for walk in clip.own_walks(options.track, options.force)]
    if not walks:
        reasons = [main_reason(clip.observed.skipped) for clip in clips]
        causes = (f"{clip.name}: {ADVICE[reason]}" for clip, reason in zip(clips, reasons, strict=True))
        raise InputError(reasons[0], f"No usable walk. {' '.join(causes)}")
    known = gallery.store.find(subject_id, options.calibration_only)
    digests = gallery.store.digests(known) if known else set()
    unseen = {walk.outlines.digest: (clip, walk) for clip, walk in reversed(walks) if walk.outlines}
    new = [pair for digest, pair in reversed(unseen.items()) if digest not in digests]
    warnings = _checked(gallery.current(), known, new, options)

    doubts = {walk: each[0].code for walk, each in warnings.items() if each}
    labelled = [NewWalk(walk, clip.sha256, options.source, doubts.get(id(walk))) for clip, walk in walks]
    subject, added = gallery.store.add_walks(subject_id, options.calibration_only, labelled, actor)
    stored = {id(walk) for walk in added}
    return Enrolment(
        **vars(describe(subject, gallery.current())),
        walks=[EnrolledWalk.of(walk, file=clip.name, duplicate=id(walk) not in stored) for clip, walk in walks],
        skipped=[SkippedInFile.of(each, file=clip.name) for clip in clips for each in clip.observed.skipped],
        warnings=[warning for each in warnings.values() for warning in each],
    )


def describe(subject: Subject, roster: Roster) -> SubjectReport:
    walks = roster.people.get(subject.key, Person(subject)).walks.values()
    views, doubtful = Counter(walk.signature.view for walk in walks), sum(walk.doubtful for walk in walks)
    return SubjectReport(
        id=subject.id,
        name=subject.name,
        created_at=moment(subject.created_at),
        walk_count=views.total(),
        views={view: views[view] for view in View},
        sources=Counter(walk.source for walk in walks if walk.source),
        doubtful_walks=doubtful,
        advice=_next_recording(views),
    )


def _checked(
    roster: Roster, subject: Subject | None, new: Sequence[tuple[Clip, Observation]], options: EnrolmentOptions
) -> dict[int, list[EnrolmentWarning]]:
    """The warnings on each walk, by its `id`. Raises for one that is almost surely someone else's."""
    person = roster.people.get(subject.key) if subject else None
    stored = list(person.walks.values()) if person else []
    labelled = [LabelledWalk(walk.signature, options.source, clip.sha256, time.time()) for clip, walk in new]
    found: Sequence[Rival | None] = [None] * len(new)
    if options.may_search:
        signatures = [walk.signature for walk in labelled]
        found = rivals(roster.recogniser, subject.key if subject else None, signatures, options.source)

    warnings: dict[int, list[EnrolmentWarning]] = {}
    for (clip, walk), own, rival in zip(new, labelled, found, strict=True):
        warnings[id(walk)] = [_about_rival(roster, rival, clip, walk, options.force)] if rival else []
        if is_misfit(roster.recogniser, own, [each for each in stored + labelled if each is not own][-COMPARED_WALKS:]):
            advice = "This walk is unlike the subject's others. Check that it shows the same person."
            misfit = EnrolmentWarning(code="unlike_other_walks", file=clip.name, start_s=walk.start_s, advice=advice)
            warnings[id(walk)].append(misfit)
    return warnings


def _about_rival(roster: Roster, rival: Rival, clip: Clip, walk: Observation, force: bool) -> EnrolmentWarning:
    other = roster.people[rival.key].subject
    who = f"the calibration person {other.id!r}" if other.calibration_only else repr(other.id)
    if rival.is_sure and not force:
        raise ConflictError(
            "matches_another_subject",
            f"{clip.name}: the walk at {walk.start_s:.1f} s is almost surely that of {who}. Nothing was stored. "
            "If these are two people, send it again with `force`.",
            {"file": clip.name, "subject": other.id, "calibration_only": other.calibration_only, "forcible": True},
        )
    advice = f"This walk matches {who}. Check that one person is not enrolled under two ids."
    return EnrolmentWarning(
        code="matches_another_subject", file=clip.name, start_s=walk.start_s, subject=other.id, advice=advice
    )


def _next_recording(views: Counter[View]) -> str | None:
    if views.total() < GOOD_WALKS:
        return f"Record {GOOD_WALKS - views.total()} more, in both directions and if possible on another day."
    missing = [view for view in View if not views[view]]
    return f"If a camera sees people {VIEWS[missing[0]]}, record a walk that way." if missing else None
