"""API keys, and the record of what was done with them."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from gaitwatch.roles import Role
from gaitwatch.schema.fields import Form, NewName


class KeyRequest(Form):
    """An API key to make."""

    name: NewName
    role: Role


class KeyReport(BaseModel):
    """An API key, without its secret."""

    name: str
    role: Role
    created_at: datetime | None = Field(description="Null for the key in GAITWATCH_ADMIN_KEY.")


class NewKey(KeyReport):
    """An API key that has just been made."""

    key: str = Field(description="Shown only this once.")


class AuditEntry(BaseModel):
    """One action, and who took it."""

    id: int
    time: datetime
    actor: str = Field(description="The key's name.")
    action: str
    subject_ref: str | None = Field(description="Opaque. It means nothing once the subject is erased.")
    subject: str | None = Field(description="Looked up when the log is read; null once the subject is erased.")
    name: str | None = Field(None, description="The subject's present name, if they have one.")
    details: dict[str, Any]


class AuditChoices(BaseModel):
    """What the audit log can be filtered by."""

    actors: list[str]
    actions: list[str]
