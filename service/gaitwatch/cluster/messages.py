"""What travels over the broker, and under which subject."""

import hashlib
from dataclasses import dataclass

from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Command
from gaitwatch.schema.cameras import CameraHealth, StreamFacts
from gaitwatch.schema.events import Event, StateChange

WALKS = "gaitwatch.walks"  # final ones, kept until a replica has stored them
PROVISIONAL = "gaitwatch.provisional"
BROADCAST = "gaitwatch.news"
PICTURE = "gaitwatch.look"  # then a worker's id
PROBE = "gaitwatch.probe"  # then a label's token


def token(name: str) -> str:
    """Stands for users' text in a subject or a key, where dots and stars have a meaning."""
    return hashlib.sha256(name.encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Broadcast:
    """An event or a camera's change of state, for every replica."""

    event: Event | None = None
    change: StateChange | None = None


@dataclass(frozen=True)
class Claim:
    """Who runs a camera, or leads deliveries. A camera's claim carries its health."""

    holder: str
    since: float  # Unix time
    health: CameraHealth | None


@dataclass(frozen=True)
class PictureRequest:
    """Asks a worker for a camera's latest frame."""

    camera: str
    command: Command


@dataclass(frozen=True)
class Reply:
    """A worker's answer to a request for a picture or a probe."""

    view: LiveView | None = None
    facts: StreamFacts | None = None
    refusal: tuple[str, str] | None = None  # a code and a message
