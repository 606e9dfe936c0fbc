"""Enrolled people, their walks, and walks captured for enrolment."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from gaitwatch.embedding.views import View
from gaitwatch.schema.fields import Form, Name, NewSubjectId, Text
from gaitwatch.schema.walks import PREVIEW, NoticeReport, SkippedInFile, WalkReport

GOOD_WALKS = 4
MAX_CAPTURED_WALKS = 20

EnrolmentDoubt = Literal["matches_another_subject", "unlike_other_walks"]
Expected = Literal["new", "existing"]
EXPECT = "`new` refuses an id that is taken, and `existing` one that is free."


class SubjectName(BaseModel):
    """How users know a subject."""

    id: str
    name: str | None


class SubjectReport(BaseModel):
    """An enrolled person, and how well their walks cover them."""

    id: str
    name: str | None
    created_at: datetime
    walk_count: int
    views: dict[View, int] = Field(description="How many walks show each view.")
    sources: dict[str, int] = Field(description="How many walks come from each named source.")
    doubtful_walks: int = Field(description="Walks that were enrolled with a warning.")
    advice: str | None = Field(description="What to record next.")


class SubjectChange(Form):
    """A subject's new name."""

    name: Text | None


class StoredWalk(BaseModel):
    """One enrolled walk."""

    id: str
    created_at: datetime
    cycles: int
    quality: float
    view: View
    view_deg: float
    source_sha256: str | None = Field(description="Of the uploaded file; null for a walk from a camera.")
    source: str | None = Field(description="Which camera filmed it, if that was given.")
    doubt: EnrolmentDoubt | None = Field(description="The warning that it was enrolled with.")
    file: str | None = Field(None, description="The uploaded file's name.")
    filmed_at: datetime | None = Field(None, description="Known for a walk from a live camera.")
    event_id: int | None = Field(None, description="The event that it was taught from.")
    preview: str = Field(description=PREVIEW)


class EnrolledWalk(WalkReport):
    """A walk that an enrolment found."""

    file: str
    duplicate: bool = Field(description="Stored before, and not counted again.")


class EnrolmentWarning(BaseModel):
    """A walk that was stored, but may be someone else's."""

    code: EnrolmentDoubt
    file: str
    start_s: float
    subject: str | None = None
    advice: str


class Enrolment(SubjectReport):
    """A subject after an enrolment, with what its clips held."""

    walks: list[EnrolledWalk]
    skipped: list[SkippedInFile]
    warnings: list[EnrolmentWarning]
    notices: list[NoticeReport] = []


class CaptureRequest(Form):
    """Asks a camera to collect walks for enrolment."""

    subject: NewSubjectId
    camera: Name
    walks: int = Field(GOOD_WALKS, ge=1, le=MAX_CAPTURED_WALKS, description="How many walks to collect.")


class CapturedWalk(WalkReport):
    """A walk that waits for confirmation."""

    number: int
    time: datetime


class CaptureReport(BaseModel):
    """A capture, with the walks that it has collected."""

    id: str
    subject: str
    camera: str
    wanted: int
    expires_at: datetime
    left_s: float = Field(0, description="Until it expires, by the service's clock.")
    walks: list[CapturedWalk]


class Confirmation(Form):
    """The captured walks to enrol."""

    walks: list[int] = Field(min_length=1, max_length=MAX_CAPTURED_WALKS, description="The subject's own, by number.")
    force: bool = Field(False, description="Store walks that would be refused as someone else's.")
