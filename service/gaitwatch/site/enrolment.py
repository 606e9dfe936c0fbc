"""Checks clips before their walks are stored, and says how good the enrolment is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gaitwatch.errors import InputError
from gaitwatch.gait.observation import Observation, Observed
from gaitwatch.gait.reasons import ADVICE, Reason
from gaitwatch.gait.views import VIEWS, View
from gaitwatch.gait.walk import Skipped, main_reason
from gaitwatch.schema.fields import DEFAULT_FAR, moment
from gaitwatch.schema.subjects import (
    GOOD_WALKS,
    EnrolledWalk,
    Enrolment,
    EnrolmentWarning,
    SkippedInFile,
    SubjectReport,
)
from gaitwatch.schema.walks import WalkReport
from gaitwatch.site.gallery import Gallery, Roster
from gaitwatch.storage.subjects import Person, Subject

COMPANY_S = 0.6  # in view together for this long
BYSTANDERS = (Reason.TINY, Reason.HIDDEN, Reason.STANDING)  # nobody would take these for the subject
MAX_CHOICES = 24


@dataclass(frozen=True)
class Clip:
    name: str
    observed: Observed
    sha256: str | None = None


def enrol(
    gallery: Gallery,
    subject_id: str,
    clips: Sequence[Clip],
    actor: str,
    calibration_only: bool = False,
    track: int | None = None,
    may_search: bool = True,
) -> Enrolment:
    """All or nothing. `track` picks one walker from a clip that shows several."""
    walks = [(clip, walk) for clip in clips for walk in _own_walks(clip, track)]
    if not walks:
        reasons = [main_reason(clip.observed.skipped) for clip in clips]
        causes = (f"{clip.name}: {ADVICE[reason]}" for clip, reason in zip(clips, reasons, strict=True))
        raise InputError(reasons[0], f"No usable walk. {' '.join(causes)}")
    sourced = [(walk, clip.sha256) for clip, walk in walks]
    subject, added = gallery.store.add_walks(subject_id, calibration_only, sourced, actor)
    roster, new = gallery.current(), {id(walk) for walk in added}
    return Enrolment(
        **vars(describe(subject, roster)),
        walks=[EnrolledWalk.of(walk, file=clip.name, duplicate=id(walk) not in new) for clip, walk in walks],
        skipped=[SkippedInFile.of(each, file=clip.name) for clip in clips for each in clip.observed.skipped],
        warnings=list(_warnings(roster, subject, [pair for pair in walks if id(pair[1]) in new], may_search)),
    )


def describe(subject: Subject, roster: Roster) -> SubjectReport:
    views = Counter(walk.view for walk in roster.people.get(subject.key, Person(subject)).walks.values())
    return SubjectReport(
        id=subject.id,
        name=subject.name,
        created_at=moment(subject.created_at),
        walk_count=views.total(),
        views={view: views[view] for view in View},
        advice=_next_recording(views),
    )


def _warnings(
    roster: Roster, subject: Subject, walks: Sequence[tuple[Clip, Observation]], may_search: bool
) -> Iterator[EnrolmentWarning]:
    others = roster.recogniser.without(subject.key)
    own = roster.people.get(subject.key, Person(subject)).walks.values()
    for clip, walk in walks:
        match = may_search and others.identify(walk.signature, DEFAULT_FAR, top=1).subject
        if match and (other := roster.identities[match].id):
            advice = f"This walk matches {other!r}. Check that one person is not enrolled under two ids."
            yield EnrolmentWarning(
                code="matches_another_subject", file=clip.name, start_s=walk.start_s, subject=other, advice=advice
            )
        rest = [each for each in own if each.to_bytes() != walk.signature.to_bytes()]
        if others.clashes(subject.key, walk.signature, rest):
            advice = "This walk is unlike the subject's others. Check that it shows the same person."
            yield EnrolmentWarning(code="unlike_other_walks", file=clip.name, start_s=walk.start_s, advice=advice)


def _own_walks(clip: Clip, track: int | None) -> list[Observation]:
    walks, skipped = clip.observed.walks, clip.observed.skipped
    tracks = sorted({walk.track for walk in walks})
    if track is not None:
        if tracks and track not in tracks:
            raise InputError("no_such_track", f"{clip.name}: track {track} has no walk. These do: {tracks}.")
        return [walk for walk in walks if walk.track == track]
    company: list[Observation | Skipped] = [*walks, *(each for each in skipped if each.reason not in BYSTANDERS)]
    for walk in walks:
        if any(walk.seconds_beside(other) > COMPANY_S for other in company):
            firsts = [next(each for each in walks if each.track == number) for number in tracks[:MAX_CHOICES]]
            raise InputError(
                "several_people",
                f"{clip.name}: two people are in view at once, at {walk.start_s:.1f} s. Film the subject alone, "
                f"or pick one of the tracks {tracks} with `track`; `gaitwatch inspect` shows who is who.",
                {"walkers": [WalkReport.of(each, with_preview=True).model_dump() for each in firsts]},
            )
    return walks


def _next_recording(views: Counter[View]) -> str | None:
    if views.total() < GOOD_WALKS:
        return f"Record {GOOD_WALKS - views.total()} more, in both directions and if possible on another day."
    missing = [view for view in View if not views[view]]
    return f"If a camera sees people {VIEWS[missing[0]]}, record a walk that way." if missing else None
