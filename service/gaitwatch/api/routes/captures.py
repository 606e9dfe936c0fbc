"""Enrolment from a camera."""

from fastapi import APIRouter

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.roles import Role
from gaitwatch.schema.fields import Page, SubjectId
from gaitwatch.schema.subjects import CaptureReport, CaptureRequest, Confirmation, Enrolment

router = APIRouter()


@router.post("", status_code=201)
@Policy(Role.ADMIN)
def start_capture(request: CaptureRequest, site: ThisSite, caller: Caller) -> CaptureReport:
    """Holds the camera's next walks for ten minutes. Nobody is enrolled until they are confirmed."""
    return site.captures.start(request, caller.name)


@router.get("")
@Policy(Role.ADMIN)
def list_captures(site: ThisSite, subject: SubjectId | None = None) -> Page[CaptureReport]:
    """Those that have been neither confirmed nor discarded, and have time left."""
    return Page(items=site.captures.open(subject))


@router.get("/{id}")
@Policy(Role.ADMIN)
def read_capture(id: PathName, site: ThisSite) -> CaptureReport:
    return site.captures.get(id)


@router.post("/{id}/confirmation", status_code=201)
@Policy(Role.ADMIN)
def confirm_capture(id: PathName, confirmation: Confirmation, site: ThisSite, caller: Caller) -> Enrolment:
    """Enrols the chosen walks, and erases the rest."""
    return site.captures.confirm(id, confirmation, caller.name)


@router.delete("/{id}", status_code=204)
@Policy(Role.ADMIN)
def discard_capture(id: PathName, site: ThisSite) -> None:
    site.captures.discard(id)
