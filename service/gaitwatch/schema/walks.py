"""Walks and the decisions on them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Self

from pydantic import BaseModel, Field

from gaitwatch.gait.reasons import Reason
from gaitwatch.recognition.decision import Basis, Decision, Doubt, Verdict
from gaitwatch.schema.fields import data_url

if TYPE_CHECKING:
    from gaitwatch.gait.observation import Observation
    from gaitwatch.gait.walk import Skipped

PREVIEW = "A PNG of 13 tiles in a row, as a data URL: the energy image, then one cycle of outlines."


class Identity(NamedTuple):
    id: str
    name: str | None


class TimedBox(BaseModel):
    """Pixels of the upright frame."""

    t: float
    x: int
    y: int
    w: int
    h: int


class SkippedReport(BaseModel):
    start_s: float
    end_s: float
    reason: Reason
    advice: str
    track: int | None

    @classmethod
    def of(cls, skipped: "Skipped", **more: object) -> Self:
        times = {"start_s": round(skipped.start_s, 3), "end_s": round(skipped.end_s, 3)}
        return cls(**times, reason=skipped.reason, advice=skipped.advice, track=skipped.track, **more)


class WalkReport(BaseModel):
    track: int
    start_s: float
    end_s: float
    boxes: list[TimedBox]
    cycles: int
    cycle_s: float
    quality: float = Field(description="How regular the steps were, from 0 to 1.")
    view_deg: float = Field(description="0 is a side view; 90 is straight towards or away from the camera.")
    preview: str | None = Field(None, exclude_if=lambda preview: preview is None, description=PREVIEW)

    @classmethod
    def of(cls, walk: "Observation", with_preview: bool = False, **more: object) -> Self:
        return cls(
            track=walk.track,
            start_s=round(walk.start_s, 3),
            end_s=round(walk.end_s, 3),
            boxes=[
                TimedBox(t=round(t, 3), x=round(box.x), y=round(box.y), w=round(box.w), h=round(box.h))
                for t, box in walk.boxes
            ],
            cycles=walk.signature.cycles,
            cycle_s=round(walk.cycle_s, 3),
            quality=round(walk.quality, 2),
            view_deg=round(walk.signature.view_deg),
            preview=data_url(walk.preview) if with_preview else None,
            **more,
        )


class Candidate(BaseModel):
    subject: str
    score: float


class DecidedWalk(WalkReport):
    decision: Verdict
    subject: str | None
    name: str | None = Field(None, description="The subject's name, if they have one.")
    score: float | None
    threshold: float | None
    threshold_basis: Basis
    far: float
    lowest_far: float = Field(description="The lowest false-accept rate that the gallery can support.")
    reason: Doubt | None
    advice: str | None
    candidates: list[Candidate]

    @classmethod
    def decided(cls, walk: "Observation", decision: Decision, with_preview: bool = False, **more: object) -> Self:
        """Subjects still appear by their opaque keys; `named` finishes the job."""
        return cls.of(
            walk,
            with_preview,
            decision=decision.verdict,
            subject=decision.subject,
            score=decision.score,
            threshold=decision.threshold,
            threshold_basis=decision.basis,
            far=decision.far,
            lowest_far=decision.lowest_far,
            reason=decision.doubt,
            advice=decision.advice,
            candidates=[Candidate(subject=key, score=score) for key, score in decision.candidates],
            **more,
        )

    def named(self, people: Mapping[str, Identity]) -> Self:
        """Swap keys for users' ids. Someone deleted in the meantime is never named."""
        candidates = [(people.get(candidate.subject), candidate.score) for candidate in self.candidates]
        subject, name = people.get(self.subject or "", (None, None))
        changes = {
            "subject": subject,
            "name": name,
            "decision": Verdict.UNKNOWN if self.subject and not subject else self.decision,
            "candidates": [Candidate(subject=who.id, score=score) for who, score in candidates if who],
        }
        return self.model_copy(update=changes)


class Identification(BaseModel):
    walks: list[DecidedWalk]
    skipped: list[SkippedReport]


class Verification(Identification):
    verified: bool
    score: float | None = Field(description="Of the best walk; null if there is none.")
    threshold: float | None
    far: float
