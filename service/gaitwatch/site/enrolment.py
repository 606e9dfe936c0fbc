"""Checks clips before their walks are stored, and says how good the enrolment is."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from gaitwatch.errors import InputError
from gaitwatch.gait.observation import Observation, Observed
from gaitwatch.gait.reasons import ADVICE, Reason
from gaitwatch.gait.views import VIEWS, View
from gaitwatch.gait.walk import Skipped, main_reason
from gaitwatch.recognition.decision import Verdict
from gaitwatch.reports import SkippedReport, WalkReport
from gaitwatch.settings import DEFAULT_FAR
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.subjects import Subject

COMPANY_S = 0.6  # in view together for this long
BYSTANDERS = (Reason.TINY, Reason.HIDDEN, Reason.STANDING)  # nobody would take these for the subject
GOOD_WALKS = 4


class SubjectReport(BaseModel):
    id: str
    name: str | None
    created_at: datetime
    walk_count: int
    views: dict[View, int] = Field(description="How many walks show each view.")
    advice: str | None = Field(description="What to record next.")

    @classmethod
    def of(cls, subject: Subject, gallery: Gallery, **more: object) -> Self:
        walks = gallery.walks_of(subject)
        views = Counter(walk.view for walk in walks)
        return cls(
            id=subject.id,
            name=subject.name,
            created_at=datetime.fromtimestamp(subject.created_at, UTC),
            walk_count=len(walks),
            views={view: views[view] for view in View},
            advice=_next_recording(views),
            **more,
        )


class EnrolledWalk(WalkReport):
    file: str
    duplicate: bool = Field(description="Stored before, and not counted again.")


class SkippedInFile(SkippedReport):
    file: str


class EnrolmentWarning(BaseModel):
    code: Literal["matches_another_subject", "unlike_other_walks"]
    file: str
    start_s: float
    subject: str | None = None
    advice: str


class Enrolment(SubjectReport):
    walks: list[EnrolledWalk]
    skipped: list[SkippedInFile]
    warnings: list[EnrolmentWarning]


def enrol(
    gallery: Gallery,
    subject_id: str,
    clips: Sequence[tuple[str, Observed]],
    calibration_only: bool = False,
    track: int | None = None,
) -> Enrolment:
    """All or nothing. `track` picks one walker from a clip that shows several."""
    walks = [(name, walk) for name, clip in clips for walk in _own_walks(name, clip, track)]
    if not walks:
        causes = [f"{name}: {ADVICE[main_reason(clip.skipped)]}" for name, clip in clips]
        raise InputError(main_reason(clips[0][1].skipped), f"No usable walk. {' '.join(causes)}")
    subject, added = gallery.enrol(subject_id, calibration_only, [walk for _, walk in walks])
    new = {id(walk) for walk in added}
    warnings, others = [], gallery.recogniser.without(subject.key)
    for name, walk in walks:
        if id(walk) not in new:
            continue
        decision = others.identify(walk.signature, DEFAULT_FAR, top=1)
        if decision.verdict is Verdict.MATCH and (other := gallery.ids.get(decision.subject or "")):
            advice = f"This walk matches {other!r}. Check that one person is not enrolled under two ids."
            warnings.append(
                EnrolmentWarning(
                    code="matches_another_subject", file=name, start_s=walk.start_s, subject=other, advice=advice
                )
            )
        if others.clashes(subject.key, walk.signature, gallery.walks_of(subject)):
            advice = "This walk is unlike the subject's others. Check that it shows the same person."
            warnings.append(EnrolmentWarning(code="unlike_other_walks", file=name, start_s=walk.start_s, advice=advice))
    return Enrolment.of(
        subject,
        gallery,
        walks=[EnrolledWalk.of(walk, file=name, duplicate=id(walk) not in new) for name, walk in walks],
        skipped=[
            SkippedInFile(file=name, **vars(SkippedReport.of(each))) for name, clip in clips for each in clip.skipped
        ],
        warnings=warnings,
    )


def _own_walks(name: str, clip: Observed, track: int | None) -> list[Observation]:
    tracks = sorted({walk.track for walk in clip.walks})
    if track is not None:
        if tracks and track not in tracks:
            raise InputError("no_such_track", f"{name}: track {track} has no walk. These do: {tracks}.")
        return [walk for walk in clip.walks if walk.track == track]
    company: list[Observation | Skipped] = [
        *clip.walks,
        *(skipped for skipped in clip.skipped if skipped.reason not in BYSTANDERS),
    ]
    for walk in clip.walks:
        if any(walk.seconds_beside(other) > COMPANY_S for other in company):
            raise InputError(
                "several_people",
                f"{name}: two people are in view at once, at {walk.start_s:.1f} s. Film the subject alone, "
                f"or pick one of the tracks {tracks} with ?track=; `gaitwatch inspect` shows who is who.",
            )
    return clip.walks


def _next_recording(views: Counter[View]) -> str | None:
    if views.total() < GOOD_WALKS:
        return f"Record {GOOD_WALKS - views.total()} more, in both directions and if possible on another day."
    missing = [view for view in View if not views[view]]
    return f"If a camera sees people {VIEWS[missing[0]]}, record a walk that way." if missing else None
