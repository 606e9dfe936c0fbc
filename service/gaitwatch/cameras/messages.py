"""What a camera's worker and its supervisor say to each other."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Literal, Self

from gaitwatch.cameras.address import locate
from gaitwatch.gait.reasons import Fault
from gaitwatch.pipeline.observation import Observation
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.vision.zones import EVERYWHERE, Zones


@dataclass(frozen=True, repr=False)
class WorkerConfig:
    """What a worker process needs to open and analyse one stream. `location` may hold a password."""

    location: str | Path
    transport: str
    loop: bool = False
    zones: Zones = EVERYWHERE
    gate: bool = True
    corrections: Corrections = NO_CORRECTIONS

    @classmethod
    def of(cls, camera: CameraConfig, media_folder: Path) -> Self:
        zones = Zones(tuple(camera.watch), tuple(camera.ignore))
        return cls(locate(camera, media_folder), camera.transport, camera.loop, zones, camera.gate, camera.corrections)


class StreamState(StrEnum):
    """Whether a running camera delivers pictures."""

    CONNECTING = "connecting"
    ONLINE = "online"
    OFFLINE = "offline"


class Command(Enum):
    """What a supervisor asks of its worker."""

    SNAPSHOT = auto()
    LIVE_VIEW = auto()  # a smaller picture, asked for several times a second


@dataclass(frozen=True)
class Heartbeat:
    """A worker's periodic status. Counts are since the previous heartbeat."""

    state: StreamState
    error: str | None = None
    fps: float = 0.0
    lag_s: float = 0.0
    last_frame_at: float | None = None  # Unix time
    dropped_frames: int = 0
    idle_frames_shed: int = 0
    reconnects: int = 0
    people: int = 0
    view: Literal["covered", "moved"] | None = None
    fault: Fault | None = None


def new_walk_id() -> str:
    """Time comes first, so that the database's index of them only grows at its end."""
    return f"{time.time_ns():016x}{secrets.token_hex(6)}"


@dataclass(frozen=True)
class CameraObservation:
    """An observation with its camera and time. It travels unchanged from the worker to the matcher."""

    camera: str
    walk: Observation
    began_at: float  # Unix time
    id: str = field(default_factory=new_walk_id)  # a walk that is delivered twice is stored once

    @property
    def ended_at(self) -> float:
        return self.began_at + self.walk.end_s - self.walk.start_s


OnWalk = Callable[[CameraObservation], None]
