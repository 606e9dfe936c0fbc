"""The site as a whole."""

from typing import Literal

from pydantic import BaseModel, Field

from gaitwatch.recognition.decision import OperatingPoint
from gaitwatch.schema.fields import Form


class SiteStatus(BaseModel):
    version: str
    paused: bool
    verify_only: bool
    subjects: int
    model: Literal["current", "refitting"] = Field(description="`refitting`: changes count already; a refit follows.")
    erasure: Literal["complete", "pending"] = Field(description="`complete`: no trace is left in the model or files.")
    event_days: float
    mqtt_error: str | None = Field(description="Why the broker cannot be reached, if it cannot.")


class Switch(Form):
    paused: bool


class LookAlikes(BaseModel):
    subjects: tuple[str, str]
    score: float


class CalibrationReport(BaseModel):
    subjects: int
    people: int
    lowest_far: float
    curve: list[OperatingPoint]
    easily_confused: list[LookAlikes]
