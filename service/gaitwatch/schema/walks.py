"""Walks and the decisions on them."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import BaseModel, Field

from gaitwatch.gait.reasons import NoticeCode, Reason
from gaitwatch.recognition.decision import Basis, Decision, Doubt, Verdict
from gaitwatch.schema.fields import data_url

if TYPE_CHECKING:
    from gaitwatch.gait.walk import Skipped
    from gaitwatch.pipeline.findings import Notice
    from gaitwatch.pipeline.observation import Observation

PREVIEW = "A PNG of 13 tiles in a row, as a data URL: the energy image, then one cycle of outlines."
STRANGER_CHANCE = "The lowest `far` at which this score matches, or 1 if none does."

Options = dict[str, int | float]  # `rotate` stays whole, so that it can be sent back as it is


class Identity(NamedTuple):
    """How users know a subject."""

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
    """A stretch that gave no walk, and why."""

    start_s: float
    end_s: float
    reason: Reason
    advice: str
    track: int | None
    options: Options = Field({}, exclude_if=lambda options: not options, description="What to send it again with.")

    @classmethod
    def of(cls, skipped: "Skipped", **more: object) -> Self:
        times = {"start_s": round(skipped.start_s, 3), "end_s": round(skipped.end_s, 3)}
        options = skipped.fault.options if skipped.fault else {}
        return cls(**times, reason=skipped.reason, advice=skipped.advice, track=skipped.track, options=options, **more)


class NoticeReport(BaseModel):
    """What was corrected in a file, or is amiss with it."""

    file: str
    code: NoticeCode
    advice: str
    options: Options = Field(description="Those that were applied, or that are advised.")

    @classmethod
    def of(cls, notice: "Notice", file: str) -> Self:
        return cls(file=file, **vars(notice))


class WalkReport(BaseModel):
    """When and where a walk was seen, and how good it is."""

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
    """A subject whom a walk resembles."""

    subject: str
    name: str | None = None
    score: float
    stranger_chance: float | None = Field(None, description=STRANGER_CHANCE)


class DecisionReport(BaseModel):
    """A decision, with the figures behind it."""

    decision: Verdict
    subject: str | None
    name: str | None = Field(None, description="The subject's name, if they have one.")
    score: float | None
    stranger_chance: float | None = Field(None, description=STRANGER_CHANCE)
    walks_counted: int = Field(1, description="How many walks' evidence was added up.")
    threshold: float | None
    threshold_basis: Basis
    far: float
    lowest_far: float = Field(description="The lowest false-accept rate that the gallery can support.")
    reason: Doubt | None
    advice: str | None
    candidates: list[Candidate]

    @property
    def strength(self) -> str | None:
        """`stranger_chance` in words."""
        if self.stranger_chance is None:
            return None
        if self.stranger_chance > 0.5:
            return "Most strangers are this alike."
        bound = "At most " if self.stranger_chance <= self.lowest_far else ""
        return f"{bound}1 stranger in {1 / self.stranger_chance:,.0f} is this alike."

    @staticmethod
    def fields_of(decision: Decision) -> dict[str, Any]:
        """Subjects still appear by their opaque keys; `named` finishes the job."""
        return {
            "decision": decision.verdict,
            "subject": decision.subject,
            "score": decision.score,
            "stranger_chance": decision.stranger_chance,
            "walks_counted": decision.walks,
            "threshold": decision.threshold,
            "threshold_basis": decision.basis,
            "far": decision.far,
            "lowest_far": decision.lowest_far,
            "reason": decision.doubt,
            "advice": decision.advice,
            "candidates": [Candidate(**candidate._asdict()) for candidate in decision.candidates],
        }

    def among(self, keys: Container[str]) -> Self:
        """Without the other candidates. The report's own figures are its first candidate's, and go with them."""
        changes: dict[str, Any] = {"candidates": [each for each in self.candidates if each.subject in keys]}
        if self.candidates and self.candidates[0].subject not in keys:
            changes |= {"score": None, "stranger_chance": None}
        return self.model_copy(update=changes)

    def named(self, people: Mapping[str, Identity]) -> Self:
        """Swap keys for users' ids. Someone deleted in the meantime is never named."""
        report = self.among(people)
        subject, name = people.get(self.subject or "", (None, None))
        changes = {
            "subject": subject,
            "name": name,
            "decision": Verdict.UNKNOWN if self.subject and not subject else self.decision,
            "candidates": [
                each.model_copy(update={"subject": people[each.subject].id, "name": people[each.subject].name})
                for each in report.candidates
            ],
        }
        return report.model_copy(update=changes)


class DecidedWalk(DecisionReport, WalkReport):
    """A walk and the decision on it."""

    @classmethod
    def decided(cls, walk: "Observation", decision: Decision, with_preview: bool = False, **more: object) -> Self:
        return cls.of(walk, with_preview, **cls.fields_of(decision), **more)


class UploadedWalk(DecidedWalk):
    """A decided walk from an uploaded file."""

    file: str


class SkippedInFile(SkippedReport):
    """A skipped stretch of an uploaded file."""

    file: str


class Identification(BaseModel):
    """The answer to identify."""

    walks: list[UploadedWalk]
    skipped: list[SkippedInFile]
    notices: list[NoticeReport] = []
    combined: DecisionReport | None = Field(
        None, exclude_if=lambda combined: combined is None, description="With `same_person`: on all the walks together."
    )


class Verification(Identification):
    """The answer to verify."""

    verified: bool
    stranger_chance: float | None = Field(description=STRANGER_CHANCE)
    score: float | None = Field(description="Of `combined`, or else the best walk; null if there is none.")
    threshold: float | None
    far: float
