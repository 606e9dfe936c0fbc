"""What cameras have seen."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from gaitwatch.recognition.decision import Verdict
from gaitwatch.schema.cameras import State
from gaitwatch.schema.fields import Form, Name, Serial, SubjectId
from gaitwatch.schema.walks import DecidedWalk

Review = Literal["confirmed", "rejected"]


class Event(DecidedWalk):
    """A camera's decision on one walk."""

    id: int | None = Field(None, description="Null on a provisional result, which is not stored.")
    camera: str
    time: datetime = Field(description="When the walk began, in UTC.")
    final: bool
    review: Review | None = Field(None, description="What an operator made of a match.")
    reviewed_by: str | None = Field(None, description="The name of the key that gave the review.")
    kept_until: datetime | None = Field(None, description="Until then, the walk can be added to a subject.")
    taught: bool = Field(False, description="The walk has been added to a subject.")
    recording_url: str | None = Field(None, description="The video, if the camera has a `recording_url`.")


class StateChange(BaseModel):
    """A camera has come online, gone offline or been paused."""

    camera: str
    time: datetime
    state: State
    error: str | None


Message = Event | StateChange


class _Whose(BaseModel):
    camera: Name | None = None
    subject: SubjectId | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        """A form sends `camera=` for a filter that was left empty."""
        return {name: value for name, value in values.items() if value != ""} if isinstance(values, dict) else values


class StreamQuery(_Whose):
    """Which events to stream, and from where."""

    after: Serial | None = None


class EventFilter(_Whose):
    """Which events are wanted. Each given field must match."""

    decision: Verdict | None = None
    review: Review | Literal["pending"] | None = Field(None, description="`pending`: matches not yet reviewed.")
    since: datetime | None = Field(None, description="UTC, unless it states an offset.")
    until: datetime | None = None


class EventQuery(EventFilter):
    """A filter, with an order and a page."""

    order: Literal["oldest", "newest"] = "oldest"
    after: Serial | None = Field(None, description="Continue after this id, in the chosen order.")
    limit: int = Field(100, ge=1, le=1000)


class ReviewForm(Form):
    """An operator's verdict on a match."""

    review: Review
