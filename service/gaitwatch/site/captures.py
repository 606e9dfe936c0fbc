"""Enrolment from a camera. Walks wait in memory, and are stored only once an admin confirms them."""

import time
import uuid
from dataclasses import dataclass, field

from gaitwatch.errors import NotFoundError
from gaitwatch.gait.observation import Observation

LIFETIME_S = 600.0


@dataclass
class Capture:
    subject_id: str
    camera: str
    wanted: int
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    began_at: float = field(default_factory=time.time)
    walks: list[tuple[float, Observation]] = field(default_factory=list)  # each with the time it began

    @property
    def expires_at(self) -> float:
        return self.began_at + LIFETIME_S

    def walk(self, number: int) -> Observation:
        if not 0 <= number < len(self.walks):
            raise NotFoundError("walk_not_found", f"The capture has {len(self.walks)} walks, numbered from 0.")
        return self.walks[number][1]


class Captures:
    def __init__(self) -> None:
        self._open: dict[str, Capture] = {}

    def start(self, subject_id: str, camera: str, wanted: int) -> Capture:
        capture = Capture(subject_id, camera, wanted)
        self._open[capture.id] = capture
        return capture

    def get(self, capture_id: str) -> Capture:
        self.expire()
        if capture := self._open.get(capture_id):
            return capture
        raise NotFoundError("capture_not_found", "There is no such capture. It may have expired; start another.")

    def end(self, capture: Capture) -> None:
        self._open.pop(capture.id, None)

    def waiting_on(self, camera: str) -> list[Capture]:
        self.expire()
        return [each for each in list(self._open.values()) if each.camera == camera and len(each.walks) < each.wanted]

    def expire(self) -> None:
        for capture in list(self._open.values()):
            if time.time() > capture.expires_at:
                self.end(capture)
