"""All the cameras: stored, running, and feeding the event log."""

import threading
from collections.abc import Mapping
from pathlib import Path

from gaitwatch.cameras.config import CameraConfig
from gaitwatch.cameras.messages import Seen
from gaitwatch.cameras.supervisor import Supervisor
from gaitwatch.errors import ConflictError, NotFoundError
from gaitwatch.events.feed import Feed
from gaitwatch.site.captures import Captures
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.matching import LiveMatcher
from gaitwatch.storage.cameras import CameraStore

MAX_CAMERAS = 256


class Fleet:
    def __init__(self, store: CameraStore, gallery: Gallery, feed: Feed, media_folder: Path) -> None:
        self.captures = Captures()
        self._store, self._gallery, self._feed, self._media_folder = store, gallery, feed, media_folder
        self._running: dict[str, Supervisor] = {}
        self._changing = threading.Lock()
        for config in store.all():
            self._start(CameraConfig.model_validate_json(config))

    def all(self) -> list[Supervisor]:
        return sorted(self._running.values(), key=lambda camera: camera.config.id)

    def get(self, camera_id: str) -> Supervisor:
        if camera := self._running.get(camera_id):
            return camera
        raise NotFoundError("camera_not_found", f"There is no camera {camera_id!r}.")

    def add(self, config: CameraConfig) -> Supervisor:
        with self._changing:
            if config.id in self._running:
                raise ConflictError("camera_exists", f"There is a camera {config.id!r} already. Change it with PATCH.")
            if len(self._running) >= MAX_CAMERAS:
                raise ConflictError("too_many_cameras", f"One service runs at most {MAX_CAMERAS} cameras.")
            self._save(config)
            return self._start(config)

    def change(self, camera_id: str, changes: Mapping[str, object]) -> Supervisor:
        with self._changing:
            camera = self.get(camera_id)
            config = CameraConfig.model_validate(camera.config.model_dump() | dict(changes))
            self._save(config)
            _stop([camera])
            return self._start(config)

    def remove(self, camera_id: str) -> None:
        with self._changing:
            camera = self.get(camera_id)
            self._store.delete(camera_id)
            _stop([camera])
            del self._running[camera_id]

    def close(self) -> None:
        _stop(self.all())

    def _save(self, config: CameraConfig) -> None:
        config.locate(self._media_folder)
        self._store.put(config.id, config.model_dump_json().encode())

    def _start(self, config: CameraConfig) -> Supervisor:
        matcher = LiveMatcher(config)

        def on_walk(seen: Seen) -> None:
            for capture in self.captures.waiting_on(config.id) if seen.walk.outlines else ():
                capture.walks.append((seen.began_at, seen.walk))
            self._feed.publish(matcher.decide(self._gallery.recogniser, seen))

        def wants_outlines() -> bool:
            return bool(self.captures.waiting_on(config.id))

        camera = Supervisor(config, self._media_folder, on_walk, self._feed.publish, wants_outlines)
        self._running[config.id] = camera
        camera.start()
        return camera


def _stop(cameras: list[Supervisor]) -> None:
    for camera in cameras:
        camera.stop()
    for camera in cameras:
        camera.join()
