"""The site as a whole."""

from typing import Literal

from pydantic import BaseModel, Field

from gaitwatch.recognition.decision import OperatingPoint
from gaitwatch.schema.fields import Form


class SiteStatus(BaseModel):
    """The state of the whole site."""

    version: str
    paused: bool
    verify_only: bool
    subjects: int
    lowest_far: float = Field(0, description="The lowest false-accept rate that the gallery can support.")
    model: Literal["current", "refitting"] = Field(description="`refitting`: changes count already; a refit follows.")
    erasure: Literal["complete", "pending"] = Field(description="`complete`: no trace is left in the model or files.")
    event_days: float
    mqtt_error: str | None = Field(description="Why the broker cannot be reached, or which topic it denies.")


class Switch(Form):
    """Pauses or resumes all recognition."""

    paused: bool


class LookAlikes(BaseModel):
    """Two subjects who may pass as each other."""

    subjects: tuple[str, str]
    score: float


class MissRate(BaseModel):
    """Of identify at a false-accept rate of 1%, between enrolled subjects' own walks."""

    misses: float | None = Field(description="Null if no walk could be tried.")
    walks: int


class SourceReport(BaseModel):
    """What is enrolled from one source, and how often its walks are missed."""

    source: str | None = Field(description="Null for the walks that were enrolled without one.")
    people: int
    enrolled_walks: int
    passing_walks: int = Field(description="Those that it has learned from, without labels.")
    same_day: MissRate
    other_day: MissRate = Field(description="Its walks against the same subjects' of other days or sources.")
    advice: str | None = Field(description="What to record next.")


class CalibrationReport(BaseModel):
    """What each false-accept rate costs at this site, and what to record next."""

    subjects: int
    people: int
    lowest_far: float
    curve: list[OperatingPoint]
    other_day: MissRate
    sources: list[SourceReport]
    advice: list[str]
    easily_confused: list[LookAlikes]
