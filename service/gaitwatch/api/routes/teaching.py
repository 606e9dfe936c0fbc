"""Teaching the site from its cameras' walks."""

from datetime import timedelta, timezone
from typing import Annotated

from fastapi import APIRouter, Query

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.api.paths import PathNewSubject
from gaitwatch.api.policy import Policy
from gaitwatch.roles import Role
from gaitwatch.schema.fields import Name
from gaitwatch.schema.subjects import Enrolment
from gaitwatch.schema.teaching import Assignment, Coverage, EventChoice, UnnamedWalks

router = APIRouter()


@router.post("/subjects/{id}/walks", status_code=201)
@Policy(Role.ADMIN)
def assign_walks(id: PathNewSubject, assignment: Assignment, site: ThisSite, caller: Caller) -> Enrolment:
    """Enrols these events' kept walks, and creates the subject if new."""
    return site.teaching.assign(id, assignment, caller.name)


@router.get("/kept-walks")
@Policy(Role.ADMIN)
def list_unnamed_walks(site: ThisSite, caller: Caller, camera: Name | None = None) -> UnnamedWalks:
    """The latest 200 unnamed walks, grouped by likeness, with the likeliest subjects."""
    return site.teaching.unnamed(camera, caller.name)


@router.post("/kept-walks/dismissal", status_code=204)
@Policy(Role.ADMIN)
def dismiss_walks(choice: EventChoice, site: ThisSite, caller: Caller) -> None:
    """They are erased in ten minutes. Their events stay."""
    site.teaching.dismiss(choice.events, caller.name)


@router.post("/kept-walks/undo", status_code=204)
@Policy(Role.ADMIN)
def undo_teaching(choice: EventChoice, site: ThisSite, caller: Caller) -> None:
    """Takes back an assignment or a dismissal, within ten minutes."""
    site.teaching.undo(choice.events, caller.name)


@router.get("/coverage")
@Policy(Role.ADMIN)
def read_coverage(
    site: ThisSite,
    days: Annotated[int, Query(ge=1, le=90)] = 14,
    utc_offset_min: Annotated[int, Query(ge=-900, le=900, description="Where days begin: 60 for UTC+1.")] = 0,
) -> Coverage:
    """How many subjects each camera has been taught, and how many of its walks were named each day."""
    return site.coverage(days, timezone(timedelta(minutes=utc_offset_min)))
