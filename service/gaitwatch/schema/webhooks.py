"""Addresses that are sent events."""

from datetime import datetime

from pydantic import BaseModel, Field, HttpUrl

from gaitwatch.recognition.decision import Verdict
from gaitwatch.schema.fields import Form, Name, NewName, SubjectId


class WebhookRequest(Form):
    """An event is sent if it passes every filter that is given."""

    url: HttpUrl
    name: NewName | None = None
    cameras: list[Name] | None = Field(None, min_length=1, max_length=1000)
    subjects: list[SubjectId] | None = Field(None, min_length=1, max_length=1000)
    decisions: list[Verdict] | None = Field(None, min_length=1, max_length=3)


class WebhookReport(BaseModel):
    """A webhook, and how its deliveries are going."""

    id: str
    name: str | None = None
    origin: str = Field(description="The URL without its login, path and query, which often hold a secret.")
    cameras: list[str] | None
    subjects: list[str] | None
    decisions: list[Verdict] | None
    created_at: datetime
    pending: int = Field(description="Events that wait to be delivered.")
    error: str | None = Field(description="Why the last try failed, if it did.")
    disabled: bool = Field(False, description="The receiver answered 410 Gone, and is sent nothing more.")
    delivered: int = Field(0, description="Events that the receiver has accepted.")
    failed: int = Field(0, description="Tries that failed.")
    last_delivery_at: datetime | None = None


class WebhookTest(BaseModel):
    """What became of a test event."""

    delivered: bool
    status: int | None = Field(description="The receiver's HTTP status; null if it gave none.")
    error: str | None


class NewWebhook(WebhookReport):
    """A webhook that has just been added."""

    secret: str = Field(description="Verifies the signatures. Shown only this once.")
