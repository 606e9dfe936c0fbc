"""Enrolment from a camera: start a capture, look at its walks, and confirm the right ones."""

from fastapi import APIRouter

from gaitwatch.api.parameters import Caller, ThisSite
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.pipeline.observation import Observed
from gaitwatch.roles import Role
from gaitwatch.schema.fields import moment
from gaitwatch.schema.subjects import CapturedWalk, CaptureReport, CaptureRequest, Confirmation, Enrolment
from gaitwatch.site.clips import Clip
from gaitwatch.site.enrolment import EnrolmentOptions, enrol
from gaitwatch.storage.captures import Capture

router = APIRouter()


@router.post("", status_code=201)
@Policy(Role.ADMIN)
def start_capture(request: CaptureRequest, site: ThisSite, caller: Caller) -> CaptureReport:
    """Holds the camera's next walks for ten minutes. Nobody is enrolled until they are confirmed."""
    site.fleet.check_allowed(searching=True)
    site.fleet.config(request.camera)
    capture = site.fleet.captures.start(request.subject, request.camera, request.walks, caller.name)
    site.fleet.reconcile()
    return _report(capture)


@router.get("/{id}")
@Policy(Role.ADMIN)
def read_capture(id: PathName, site: ThisSite) -> CaptureReport:
    return _report(site.fleet.captures.get(id))


@router.post("/{id}/confirmation", status_code=201)
@Policy(Role.ADMIN)
def confirm_capture(id: PathName, confirmation: Confirmation, site: ThisSite, caller: Caller) -> Enrolment:
    """Enrols the chosen walks, and erases the rest."""
    capture = site.fleet.captures.get(id)
    chosen = Clip(capture.camera, Observed([capture.walk(number) for number in sorted(set(confirmation.walks))], []))
    options = EnrolmentOptions(source=capture.camera, force=confirmation.force, may_search=site.fleet.may_search)
    with site.fleet.captures.required(capture):
        enrolment = enrol(site.gallery, capture.subject_id, [chosen], caller.name, options)
    site.fleet.captures.end(capture)
    return enrolment


@router.delete("/{id}", status_code=204)
@Policy(Role.ADMIN)
def discard_capture(id: PathName, site: ThisSite) -> None:
    site.fleet.captures.end(site.fleet.captures.get(id))


def _report(capture: Capture) -> CaptureReport:
    return CaptureReport(
        id=capture.id,
        subject=capture.subject_id,
        camera=capture.camera,
        wanted=capture.wanted,
        expires_at=moment(capture.expires_at),
        walks=[
            CapturedWalk.of(seen.walk, with_preview=True, number=number, time=moment(seen.began_at))
            for number, seen in enumerate(capture.walks)
        ],
    )
