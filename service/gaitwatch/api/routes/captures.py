"""Enrolment from a camera: start a capture, look at its walks, and confirm the right ones."""

from datetime import UTC, datetime
from typing import Self

import cv2
import numpy as np
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gaitwatch.api.parameters import SubjectId, ThisSite
from gaitwatch.gait import archive
from gaitwatch.gait.energy import energy_images
from gaitwatch.gait.observation import Observed
from gaitwatch.reports import WalkReport
from gaitwatch.site.captures import Capture
from gaitwatch.site.enrolment import GOOD_WALKS, Enrolment, enrol

router = APIRouter()


class CaptureRequest(BaseModel):
    subject: SubjectId
    camera: str
    walks: int = Field(GOOD_WALKS, ge=1, le=20, description="How many walks to collect.")


class CapturedWalk(WalkReport):
    number: int
    time: datetime


class CaptureReport(BaseModel):
    id: str
    subject: str
    camera: str
    wanted: int
    expires_at: datetime
    walks: list[CapturedWalk]

    @classmethod
    def of(cls, capture: Capture) -> Self:
        return cls(
            id=capture.id,
            subject=capture.subject_id,
            camera=capture.camera,
            wanted=capture.wanted,
            expires_at=datetime.fromtimestamp(capture.expires_at, UTC),
            walks=[
                CapturedWalk.of(walk, number=number, time=datetime.fromtimestamp(began_at, UTC))
                for number, (began_at, walk) in enumerate(list(capture.walks))
            ],
        )


class Confirmation(BaseModel):
    walks: list[int] = Field(min_length=1, max_length=20, description="The numbers of the subject's own walks.")


@router.post("", status_code=201)
def start_capture(request: CaptureRequest, site: ThisSite) -> CaptureReport:
    """Holds the camera's next walks in memory. Nothing is stored until they are confirmed."""
    site.fleet.get(request.camera)
    return CaptureReport.of(site.fleet.captures.start(request.subject, request.camera, request.walks))


@router.get("/{id}")
def read_capture(id: str, site: ThisSite) -> CaptureReport:
    return CaptureReport.of(site.fleet.captures.get(id))


@router.get("/{id}/walks/{number}/image", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def walk_image(id: str, number: int, site: ThisSite) -> Response:
    """The walk's energy image."""
    outlines = site.fleet.captures.get(id).walk(number).outlines
    assert outlines
    image = (255 * energy_images(archive.unpack(outlines.archive)).mean(axis=0)).astype(np.uint8)
    return Response(cv2.imencode(".png", image)[1].tobytes(), media_type="image/png")


@router.post("/{id}/confirmation", status_code=201)
def confirm_capture(id: str, confirmation: Confirmation, site: ThisSite) -> Enrolment:
    capture = site.fleet.captures.get(id)
    chosen = Observed([capture.walk(number) for number in sorted(set(confirmation.walks))], [])
    enrolment = enrol(site.gallery, capture.subject_id, [(capture.camera, chosen)])
    site.fleet.captures.end(capture)
    return enrolment


@router.delete("/{id}", status_code=204)
def discard_capture(id: str, site: ThisSite) -> None:
    site.fleet.captures.end(site.fleet.captures.get(id))
