"""API keys, and the record of what was done with them."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from gaitwatch.roles import Role
from gaitwatch.schema.fields import Form, Name


class KeyRequest(Form):
    name: Name
    role: Role


class KeyReport(BaseModel):
    name: str
    role: Role
    created_at: datetime | None = Field(description="Null for the key in GAITWATCH_ADMIN_KEY.")


class NewKey(KeyReport):
    key: str = Field(description="Shown only this once.")


class AuditEntry(BaseModel):
    id: int
    time: datetime
    actor: str = Field(description="The key's name.")
    action: str
    subject_ref: str | None = Field(description="Opaque. It means nothing once the subject is erased.")
    subject: str | None = Field(description="Looked up when the log is read; null once the subject is erased.")
    details: dict[str, Any]
