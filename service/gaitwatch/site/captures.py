"""Enrolment from a camera: start a capture, look at its walks, and confirm the right ones."""

import time
from contextlib import suppress
from dataclasses import dataclass

from gaitwatch.errors import NotFoundError
from gaitwatch.pipeline.findings import Findings
from gaitwatch.schema.fields import moment
from gaitwatch.schema.subjects import CapturedWalk, CaptureReport, CaptureRequest, Confirmation, Enrolment
from gaitwatch.site.cameras import CameraController
from gaitwatch.site.clips import Clip
from gaitwatch.site.enrolment import EnrolmentOptions
from gaitwatch.site.recognition_policy import RecognitionPolicy
from gaitwatch.site.subjects import Subjects
from gaitwatch.storage.captures import Capture, CaptureStore


@dataclass(frozen=True)
class Captures:
    """The use cases of captures."""

    store: CaptureStore
    cameras: CameraController
    subjects: Subjects
    policy: RecognitionPolicy

    def start(self, request: CaptureRequest, actor: str) -> CaptureReport:
        self.policy.check_search()
        camera = self.cameras.config(request.camera)
        capture = self.store.start(request.subject, camera.id, request.walks, actor)
        return _report(capture)

    def get(self, capture_id: str) -> CaptureReport:
        return _report(self.store.get(capture_id))

    def open(self, subject_id: str | None) -> list[CaptureReport]:
        reports = []
        for capture_id in self.store.open_ids(subject_id):
            with suppress(NotFoundError):  # it has just ended
                reports.append(self.get(capture_id))
        return reports

    def confirm(self, capture_id: str, confirmation: Confirmation, actor: str) -> Enrolment:
        capture = self.store.get(capture_id)
        numbers = sorted(set(confirmation.walks))
        observed = Findings([capture.walk(number) for number in numbers], [])
        clip = Clip(capture.camera, observed, camera=capture.camera, filmed_at=capture.walks[numbers[0]].began_at)
        options = EnrolmentOptions(source=capture.camera, force=confirmation.force)
        with self.store.required(capture):
            enrolment = self.subjects.enrol(capture.subject_id, [clip], options, actor)
        self.store.end(capture)
        return enrolment

    def discard(self, capture_id: str) -> None:
        self.store.end(self.store.get(capture_id))


def _report(capture: Capture) -> CaptureReport:
    return CaptureReport(
        id=capture.id,
        subject=capture.subject_id,
        camera=capture.camera,
        wanted=capture.wanted,
        expires_at=moment(capture.expires_at),
        left_s=round(capture.expires_at - time.time()),
        walks=[
            CapturedWalk.of(entry.walk, with_preview=True, number=number, time=moment(entry.began_at))
            for number, entry in enumerate(capture.walks)
        ],
    )
