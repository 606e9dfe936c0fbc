"""Cameras: their settings for admins, and their status and pictures."""

from dataclasses import asdict

from fastapi import APIRouter, Response

from gaitwatch.api.parameters import Caller, ThisSite, answers_with
from gaitwatch.api.paths import PathName
from gaitwatch.api.policy import Policy
from gaitwatch.cameras.messages import Command
from gaitwatch.roles import Role
from gaitwatch.schema.cameras import Address, CameraChange, CameraConfig, CameraStatus, LivePicture, StreamFacts
from gaitwatch.schema.fields import Page, data_url

router = APIRouter()


@router.post("/admin/cameras", status_code=201)
@Policy(Role.ADMIN)
def add_camera(config: CameraConfig, site: ThisSite, caller: Caller) -> CameraStatus:
    """Saves the camera and starts watching it, also if it is off just now."""
    site.cameras.add(config, caller.name)
    return read_camera(config.id, site, caller)


@router.post("/admin/camera-tests")
@Policy(Role.ADMIN)
def try_camera(address: Address, site: ThisSite, caller: Caller) -> StreamFacts:
    """Connects once without saving anything. A camera that does not work gets 422, with the cause."""
    return site.cameras.probe(address, caller.name)


@router.post("/admin/cameras/{id}/test")
@Policy(Role.ADMIN)
def try_changed_camera(id: PathName, change: CameraChange, site: ThisSite, caller: Caller) -> StreamFacts:
    """Connects once as the camera would after this change, with its stored secrets. Nothing is saved."""
    return site.cameras.probe_changed(id, change, caller.name)


@router.patch("/admin/cameras/{id}")
@Policy(Role.ADMIN)
def change_camera(id: PathName, change: CameraChange, site: ThisSite, caller: Caller) -> CameraStatus:
    site.cameras.change(id, change, caller.name)
    return read_camera(id, site, caller)


@router.delete("/admin/cameras/{id}", status_code=204)
@Policy(Role.ADMIN)
def remove_camera(id: PathName, site: ThisSite, caller: Caller) -> None:
    """The camera's events stay until they expire."""
    site.cameras.remove(id, caller.name)


@router.get("/cameras")
@Policy(Role.VIEWER)
def list_cameras(site: ThisSite, caller: Caller) -> Page[CameraStatus]:
    return Page(items=site.cameras.statuses(for_admin=caller.role is Role.ADMIN))


@router.get("/cameras/{id}")
@Policy(Role.VIEWER)
def read_camera(id: PathName, site: ThisSite, caller: Caller) -> CameraStatus:
    return site.cameras.statuses(id, for_admin=caller.role is Role.ADMIN)[0]


@router.get("/cameras/{id}/snapshot", **answers_with("image/jpeg"))
@Policy(Role.VIEWER)
def read_snapshot(id: PathName, site: ThisSite) -> Response:
    return Response(site.cameras.picture(id, Command.SNAPSHOT).jpeg, media_type="image/jpeg")


@router.get("/cameras/{id}/live")
@Policy(Role.VIEWER)
def read_live_picture(id: PathName, site: ThisSite) -> LivePicture:
    """The latest frame, reduced, with the people in it. It is drawn for each request, and never otherwise."""
    view = site.cameras.picture(id, Command.LIVE_VIEW)
    return LivePicture(picture=data_url(view.jpeg, "jpeg"), size=view.size, figures=map(asdict, view.figures))
