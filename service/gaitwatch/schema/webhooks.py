"""Addresses that are sent events."""

from datetime import datetime

from pydantic import BaseModel, Field, HttpUrl

from gaitwatch.recognition.decision import Verdict
from gaitwatch.schema.fields import Form, Name, SubjectId


class WebhookRequest(Form):
    """An event is sent if it passes every filter that is given."""

    url: HttpUrl
    cameras: list[Name] | None = Field(None, min_length=1, max_length=1000)
    subjects: list[SubjectId] | None = Field(None, min_length=1, max_length=1000)
    decisions: list[Verdict] | None = Field(None, min_length=1, max_length=3)


class WebhookReport(BaseModel):
    """A webhook, and how its deliveries are going."""

    id: str
    origin: str = Field(description="The URL without its login, path and query, which often hold a secret.")
    cameras: list[str] | None
    subjects: list[str] | None
    decisions: list[Verdict] | None
    created_at: datetime
    pending: int = Field(description="Events that wait to be delivered.")
    error: str | None = Field(description="Why the last try failed, if it did.")
    disabled: bool = Field(False, description="The receiver answered 410 Gone, and is sent nothing more.")


class NewWebhook(WebhookReport):
    """A webhook that has just been added."""

    secret: str = Field(description="Verifies the signatures. Shown only this once.")
