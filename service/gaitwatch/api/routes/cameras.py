"""Cameras: their settings for admins, and their status."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict

from gaitwatch.api.parameters import Page, ThisSite
from gaitwatch.cameras.config import Address, CameraConfig, Far, Polygon
from gaitwatch.cameras.health import CameraStatus
from gaitwatch.cameras.probe import StreamFacts, probe
from gaitwatch.cameras.supervisor import assignment

PROBE_TIMEOUT_S = 30.0

router = APIRouter()


class CameraChange(BaseModel):
    """Only the fields that are sent change."""

    model_config = ConfigDict(extra="forbid")

    url: str | None = None
    username: str | None = None
    password: str | None = None
    transport: Literal["tcp", "udp"] | None = None
    far: Far | None = None
    paused: bool | None = None
    loop: bool | None = None
    watch: list[Polygon] | None = None
    ignore: list[Polygon] | None = None


@router.post("/admin/cameras", status_code=201)
def add_camera(config: CameraConfig, site: ThisSite) -> CameraStatus:
    """Saves the camera and starts watching it, also if it is off just now."""
    return site.fleet.add(config).health.status()


@router.post("/admin/camera-tests")
async def try_camera(address: Address, site: ThisSite) -> StreamFacts:
    """Connects once without saving anything. A camera that does not work gets 422, with the cause."""
    task = assignment(address, site.settings.media_folder)
    return await site.analysts.run(probe, task, timeout_s=PROBE_TIMEOUT_S)


@router.patch("/admin/cameras/{id}")
def change_camera(id: str, change: CameraChange, site: ThisSite) -> CameraStatus:
    return site.fleet.change(id, change.model_dump(exclude_unset=True)).health.status()


@router.delete("/admin/cameras/{id}", status_code=204)
def remove_camera(id: str, site: ThisSite) -> None:
    """The camera's events stay until they expire."""
    site.fleet.remove(id)


@router.get("/cameras")
def list_cameras(site: ThisSite) -> Page[CameraStatus]:
    return Page(items=[camera.health.status() for camera in site.fleet.all()], next=None)


@router.get("/cameras/{id}")
def read_camera(id: str, site: ThisSite) -> CameraStatus:
    return site.fleet.get(id).health.status()


@router.get("/cameras/{id}/snapshot", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def snapshot(id: str, site: ThisSite) -> Response:
    return Response(site.fleet.get(id).snapshot(), media_type="image/jpeg", headers={"Cache-Control": "no-store"})
