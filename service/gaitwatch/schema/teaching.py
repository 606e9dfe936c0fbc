"""Teaching a site from its cameras' walks, and what is left to teach."""

from datetime import date

from pydantic import BaseModel, Field

from gaitwatch.schema.events import Event
from gaitwatch.schema.fields import Form, Serial
from gaitwatch.schema.subjects import EXPECT, Expected
from gaitwatch.schema.walks import DecisionReport

MAX_EVENTS = 200  # grouped, assigned or dismissed at once
UNDO_S = 600
TAUGHT_WALKS = 2  # from a camera, a subject counts as covered there


class EventChoice(Form):
    """Events whose walks are kept."""

    events: list[Serial] = Field(min_length=1, max_length=MAX_EVENTS)


class Assignment(EventChoice):
    """Events whose walks a person says are one subject's."""

    force: bool = Field(False, description="Store walks that would be refused as someone else's.")
    expect: Expected | None = Field(None, description=EXPECT)


class WalkGroup(BaseModel):
    """Unnamed walks past one camera that seem to be one person's."""

    camera: str
    events: list[Event] = Field(description="Newest first.")
    combined: DecisionReport = Field(description="On the walks together, against those who are enrolled now.")


class UnnamedWalks(BaseModel):
    """The latest unnamed walks, in groups, the largest first."""

    groups: list[WalkGroup]
    waiting: int = Field(description="All that are kept, which may be more than the groups hold.")


class DayCounts(BaseModel):
    """One camera's walks on one day."""

    day: date
    walks: int
    named: int = Field(description="Matches that nobody has rejected.")


class CameraCoverage(BaseModel):
    """How far one camera has been taught."""

    camera: str
    covered: int = Field(description=f"Subjects with {TAUGHT_WALKS} or more walks from it.")
    days: list[DayCounts] = Field(description="Oldest first.")


class Coverage(BaseModel):
    """What is left to teach. Each subject's `sources` say where they are covered."""

    subjects: int
    walks_to_cover: int = TAUGHT_WALKS
    cameras: list[CameraCoverage]
