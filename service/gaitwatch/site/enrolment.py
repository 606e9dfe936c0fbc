"""Checks clips before their walks are stored, and says how good the enrolment is."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gaitwatch.embedding.views import VIEWS, View
from gaitwatch.errors import ConflictError
from gaitwatch.pipeline.observation import Observation
from gaitwatch.recognition.labels import OtherMatch, is_misfit, other_matches
from gaitwatch.recognition.occasions import LabelledWalk
from gaitwatch.schema.fields import moment
from gaitwatch.schema.subjects import GOOD_WALKS, EnrolledWalk, Enrolment, EnrolmentWarning, Expected, SubjectReport
from gaitwatch.site.clips import Clip, no_usable_walk, notices_on, skipped_in
from gaitwatch.site.gallery import Gallery, GalleryModel, GallerySnapshot
from gaitwatch.storage.subjects import EnrolledSubject, NewWalk, Subject, no_subject

COMPARED_WALKS = 40  # of the subject's, the latest

ClipWalk = tuple[Clip, Observation]


@dataclass(frozen=True)
class EnrolmentOptions:
    """What an enrolment takes besides its clips."""

    calibration_only: bool = False
    source: str | None = None
    track: int | None = None  # the walker to take from a clip that shows several
    force: bool = False
    may_search: bool = True  # whether walks may be compared with other people's
    expect: Expected | None = None


def enrol(gallery: Gallery, subject_id: str, clips: Sequence[Clip], actor: str, options: EnrolmentOptions) -> Enrolment:
    """All or nothing."""
    walks = [(clip, walk) for clip in clips for walk in clip.own_walks(options.track, options.force)]
    if not walks:
        raise no_usable_walk(clips)
    known = gallery.store.find(subject_id, options.calibration_only)
    _check_expected(subject_id, known, options.expect)
    new = _unseen(walks, gallery.store.digests(known) if known else set())
    warnings = dict(zip(new, _checked(gallery.model(), known, list(new.values()), options), strict=True))

    to_store = []
    for clip, walk in walks:
        own = warnings.get(walk.outlines.digest) if walk.outlines else None
        source = clip.camera or options.source
        to_store.append(NewWalk(walk, clip.sha256, source, own[0].code if own else None, clip.origin))
    subject, were_new = gallery.store.add_walks(subject_id, options.calibration_only, to_store, actor)
    snapshot = gallery.model().snapshot  # the enrolment pays for the refit, and not the next match
    return Enrolment(
        **vars(describe(subject, snapshot)),
        walks=[
            EnrolledWalk.of(walk, file=clip.name, duplicate=not was_new)
            for (clip, walk), was_new in zip(walks, were_new, strict=True)
        ],
        skipped=skipped_in(clips),
        notices=notices_on(clips),
        warnings=[warning for each in warnings.values() for warning in each],
    )


def describe(subject: Subject, snapshot: GallerySnapshot) -> SubjectReport:
    walks = snapshot.people.get(subject.key, EnrolledSubject(subject)).walks.values()
    views = Counter(walk.signature.view for walk in walks)
    doubtful = sum(walk.doubtful for walk in walks)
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


def _check_expected(subject_id: str, known: Subject | None, expect: Expected | None) -> None:
    if expect == "new" and known:
        raise ConflictError.of_field("subject_exists", "id", f"The id {subject_id!r} is taken. Choose another.")
    if expect == "existing" and not known:
        raise no_subject(subject_id)


def _unseen(walks: Sequence[ClipWalk], stored_digests: set[bytes]) -> dict[bytes, ClipWalk]:
    """By digest, the first copy of each walk that is not stored yet."""
    unseen: dict[bytes, ClipWalk] = {}
    for clip, walk in walks:
        if walk.outlines and walk.outlines.digest not in stored_digests:
            unseen.setdefault(walk.outlines.digest, (clip, walk))
    return unseen


def _checked(
    model: GalleryModel, subject: Subject | None, new: Sequence[ClipWalk], options: EnrolmentOptions
) -> Iterator[list[EnrolmentWarning]]:
    """The warnings on each walk. Raises for one that is almost surely someone else's."""
    person = model.snapshot.people.get(subject.key) if subject else None
    stored = list(person.walks.values()) if person else []
    labelled = [
        LabelledWalk(walk.signature, clip.camera or options.source, clip.sha256, clip.filmed_at or time.time())
        for clip, walk in new
    ]
    matches: Sequence[OtherMatch | None] = [None] * len(new)
    if options.may_search:
        signatures = [walk.signature for walk in labelled]
        matches = other_matches(model.recogniser, subject.key if subject else None, signatures, options.source)

    for (clip, walk), own, match in zip(new, labelled, matches, strict=True):
        warnings = [_about_match(model.snapshot, match, clip, walk, options.force)] if match else []
        others = [each for each in stored + labelled if each is not own]
        if is_misfit(model.recogniser, own, others[-COMPARED_WALKS:]):
            advice = "This walk is unlike the subject's others. Check that it shows the same person."
            misfit = EnrolmentWarning(code="unlike_other_walks", file=clip.name, start_s=walk.start_s, advice=advice)
            warnings.append(misfit)
        yield warnings


def _about_match(
    snapshot: GallerySnapshot, match: OtherMatch, clip: Clip, walk: Observation, force: bool
) -> EnrolmentWarning:
    other = snapshot.people[match.key].subject
    who = f"the calibration person {other.id!r}" if other.calibration_only else repr(other.id)
    if other.name:
        who += f" ({other.name})"
    which = "the walk" if clip.camera else f"the walk at {walk.start_s:.1f} s"
    if match.is_sure and not force:
        raise ConflictError(
            "matches_another_subject",
            f"{clip.name}: {which} is almost surely that of {who}. Nothing was stored. "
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
