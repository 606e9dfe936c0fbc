"""Walks, decisions and events as users see them, in HTTP answers and in `gaitwatch inspect`."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from gaitwatch.gait.observation import Observation
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.walk import Skipped
from gaitwatch.recognition.decision import Basis, Decision, Doubt, Verdict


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
    def of(cls, skipped: Skipped) -> Self:
        start_s, end_s = round(skipped.start_s, 3), round(skipped.end_s, 3)
        return cls(start_s=start_s, end_s=end_s, reason=skipped.reason, advice=skipped.advice, track=skipped.track)


class WalkReport(BaseModel):
    track: int
    start_s: float
    end_s: float
    boxes: list[TimedBox]
    cycles: int
    cycle_s: float
    quality: float = Field(description="How regular the steps were, from 0 to 1.")
    view_deg: float = Field(description="0 is a side view; 90 is straight towards or away from the camera.")

    @classmethod
    def of(cls, walk: Observation, **more: object) -> Self:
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
            **more,
        )


class Candidate(BaseModel):
    subject: str
    score: float


class DecidedWalk(WalkReport):
    decision: Verdict
    subject: str | None
    score: float | None
    threshold: float | None
    threshold_basis: Basis
    far: float
    lowest_far: float = Field(description="The lowest false-accept rate that the gallery can support.")
    reason: Doubt | None
    advice: str | None
    candidates: list[Candidate]

    @classmethod
    def decided(cls, walk: Observation, decision: Decision) -> Self:
        """Subjects still appear by their opaque keys; `named` finishes the job."""
        return cls.of(
            walk,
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
        )

    def named(self, ids: Mapping[str, str]) -> Self:
        """Swap keys for users' ids. Someone deleted in the meantime is never named."""
        named = [(ids.get(candidate.subject), candidate.score) for candidate in self.candidates]
        subject = ids.get(self.subject or "")
        changes = {
            "subject": subject,
            "decision": Verdict.UNKNOWN if self.subject and not subject else self.decision,
            "candidates": [Candidate(subject=name, score=score) for name, score in named if name],
        }
        return self.model_copy(update=changes)


class Event(DecidedWalk):
    id: int | None = Field(description="Null on a provisional result, which is not stored.")
    camera: str
    time: datetime = Field(description="When the walk began, in UTC.")
    final: bool


State = Literal["connecting", "online", "offline", "paused"]


class StateChange(BaseModel):
    camera: str
    time: datetime
    state: State
    error: str | None
