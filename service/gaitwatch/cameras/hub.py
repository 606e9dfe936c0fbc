"""Where a site's cameras run. A cluster replaces this one part."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Protocol

from gaitwatch.cameras.crew import Crew, Order
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Command, Seen
from gaitwatch.schema.cameras import Address, CameraHealth, StreamFacts
from gaitwatch.schema.events import Message

Receive = Callable[[str, str, Seen], None]  # the camera's id, an id for the walk, and the walk
Hear = Callable[[Message], None]


def new_walk_id() -> str:
    """Time comes first, so that the database's index of them only grows at its end."""
    return f"{time.time_ns():016x}{secrets.token_hex(6)}"


class Hub(Protocol):
    max_cameras: int

    @property
    def delivers(self) -> bool:
        """Whether this is the one replica that sends events to MQTT and webhooks."""

    def assign(self, orders: Mapping[str, Order]) -> None: ...

    def health(self, cameras: Iterable[str]) -> dict[str, CameraHealth]: ...

    def look(self, camera: str, command: Command) -> LiveView: ...

    def probe(self, address: Address) -> StreamFacts: ...

    def announce(self, message: Message) -> None:
        """Has every replica hear it."""

    def close(self) -> None: ...


class LocalHub(Crew):
    max_cameras = 256
    delivers = True

    def __init__(self, media_folder: Path, receive: Receive, hear: Hear) -> None:
        super().__init__(media_folder, lambda camera, seen: receive(camera, new_walk_id(), seen), hear)
        self._hear = hear

    def announce(self, message: Message) -> None:
        self._hear(message)
