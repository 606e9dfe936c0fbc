"""What a camera's worker and its supervisor say to each other."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Literal

from gaitwatch.pipeline.observation import Observation
from gaitwatch.vision.zones import Zones


@dataclass(frozen=True, repr=False)
class Assignment:
    location: str | Path
    transport: str
    loop: bool
    zones: Zones


class Command(Enum):
    SNAPSHOT = auto()
    LIVE_VIEW = auto()  # a smaller picture, asked for several times a second
    KEEP_OUTLINES = auto()  # only while someone is being enrolled from this camera
    DROP_OUTLINES = auto()


@dataclass(frozen=True)
class Heartbeat:
    """Counts are since the previous heartbeat."""

    state: Literal["connecting", "online", "offline"]
    error: str | None = None
    fps: float = 0.0
    lag_s: float = 0.0
    last_frame_at: float | None = None  # Unix time
    dropped_frames: int = 0
    idle_frames_shed: int = 0
    reconnects: int = 0
    people: int = 0
    view: Literal["covered", "moved"] | None = None


@dataclass(frozen=True)
class Seen:
    walk: Observation
    began_at: float  # Unix time
