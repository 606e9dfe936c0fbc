"""The cameras that run on this machine."""

import asyncio
import threading
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gaitwatch.cameras.address import locate
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Command, OnWalk, WorkerConfig
from gaitwatch.cameras.probe import probe
from gaitwatch.cameras.supervisor import OnChange, Supervisor, no_picture
from gaitwatch.runtime.job_pool import VideoJobPool
from gaitwatch.schema.cameras import Address, CameraConfig, CameraHealth, StreamFacts

PROBE_TIMEOUT_S = 45.0  # to connect, to get the first packets, and to wait for a key frame


@dataclass(frozen=True)
class CameraSpec:
    """A camera that should be running."""

    config: CameraConfig
    version: str  # a new one restarts the camera


class CameraPool:
    """One supervisor for each camera that runs on this machine."""

    def __init__(self, media_folder: Path, on_walk: OnWalk, on_change: OnChange) -> None:
        self._media_folder = media_folder
        self._on_walk = on_walk
        self._on_change = on_change
        self._running: dict[str, Supervisor] = {}
        self._versions: dict[str, str] = {}
        self._changing = threading.Lock()

    def assign(self, specs: Mapping[str, CameraSpec]) -> None:
        """Starts, restarts and stops cameras until just these run. They are keyed by id."""
        with self._changing:
            versions = {camera: spec.version for camera, spec in specs.items()}
            outdated = [camera for camera, version in self._versions.items() if versions.get(camera) != version]
            _stop([self._running.pop(camera) for camera in outdated])
            self._versions = versions
            for camera, spec in specs.items():
                if camera not in self._running:
                    supervisor = Supervisor(spec.config, self._media_folder, self._on_walk, self._on_change)
                    self._running[camera] = supervisor
                    supervisor.start()

    def health(self, cameras: Iterable[str]) -> dict[str, CameraHealth]:
        return {camera: self._health(camera) for camera in cameras}

    def picture(self, camera: str, command: Command) -> LiveView:
        if supervisor := self._running.get(camera):
            return supervisor.picture(command)
        raise no_picture("connecting")

    def probe(self, address: Address) -> StreamFacts:
        """In a process of its own, so that a silent camera holds up no upload."""
        config = WorkerConfig(locate(address, self._media_folder), address.transport, corrections=address.corrections)
        with closing(VideoJobPool(1)) as video_jobs:
            return asyncio.run(video_jobs.run(probe, config, timeout_s=PROBE_TIMEOUT_S))

    def close(self) -> None:
        self.assign({})

    def _health(self, camera: str) -> CameraHealth:
        supervisor = self._running.get(camera)
        return supervisor.health.report() if supervisor else CameraHealth(state="connecting")


def _stop(cameras: list[Supervisor]) -> None:
    for camera in cameras:
        camera.stop()
    for camera in cameras:
        camera.join()
