"""Where a site's cameras run. A cluster replaces this one part."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import CameraObservation, Command, OnWalk
from gaitwatch.cameras.pool import CameraPool, CameraSpec
from gaitwatch.schema.cameras import Address, CameraHealth, StreamFacts
from gaitwatch.schema.events import Message

OnMessage = Callable[[Message], None]
OnWalks = Callable[[Sequence[CameraObservation]], None]  # one or more, which are stored with one commit


class CameraRunner(Protocol):
    """Runs a site's cameras: on this machine, or on a cluster's workers."""

    max_cameras: int

    @property
    def is_leader(self) -> bool:
        """Whether this is the one replica that sends events to MQTT and webhooks."""

    def assign(self, specs: Mapping[str, CameraSpec]) -> None: ...

    def health(self, cameras: Iterable[str]) -> dict[str, CameraHealth]: ...

    def picture(self, camera: str, command: Command) -> LiveView: ...

    def probe(self, address: Address) -> StreamFacts: ...

    def announce(self, message: Message) -> None:
        """Passes it to every replica's `on_message`."""

    def close(self) -> None: ...


class LocalRunner(CameraPool):
    """The `CameraRunner` of a service without a cluster."""

    max_cameras = 256
    is_leader = True

    def __init__(self, media_folder: Path, on_walk: OnWalk, on_message: OnMessage) -> None:
        super().__init__(media_folder, on_walk, on_message)
        self._on_message = on_message

    def announce(self, message: Message) -> None:
        self._on_message(message)
