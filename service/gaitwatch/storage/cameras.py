"""Cameras' settings, and the switch that pauses them all."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass

import sqlalchemy as sa

from gaitwatch.errors import ConflictError, NotFoundError
from gaitwatch.schema.cameras import CameraChange, CameraConfig
from gaitwatch.storage import audit, facts, pauses
from gaitwatch.storage.captures import capturing_cameras
from gaitwatch.storage.database import Database
from gaitwatch.storage.kept_walks import shorten_unnamed
from gaitwatch.storage.tables import cameras


@dataclass(frozen=True)
class CameraPlan:
    """What the cameras should be doing."""

    revision: bytes | None
    paused: bool
    configs: dict[str, CameraConfig]
    versions: dict[str, str]  # new each time that a camera is saved, changed or not
    capturing: set[str]


class CameraStore:
    """Reads and writes cameras' settings, and caches the plan that they add up to."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._plan = CameraPlan(None, False, {}, {}, set())
        self._has_read = False
        self._reading = threading.Lock()

    def plan(self) -> CameraPlan:
        """Holds every change that has been acknowledged, by whichever replica."""
        if self._is_outdated():
            with self._reading:
                if self._is_outdated():  # or another thread has just read it
                    self._plan = self._read_plan(self._plan)
                    self._has_read = True
        return self._plan

    def add(self, config: CameraConfig, most: int, actor: str) -> None:
        with self._database.write() as connection:
            if connection.scalar(sa.select(cameras.c.id).filter_by(id=config.id)):
                raise ConflictError.of_field(
                    "camera_exists", "id", f"There is a camera {config.id!r} already. Choose another name."
                )
            if connection.execute(sa.select(sa.func.count()).select_from(cameras)).scalar_one() >= most:
                raise ConflictError("too_many_cameras", f"This site runs at most {most} cameras.")
            connection.execute(cameras.insert().values(id=config.id, config=self._sealed(config)))
            if config.paused:
                pauses.begin(connection, config.id)
            else:
                pauses.end(connection, config.id)  # if it was removed before
            _note_change(connection, actor, "camera.add", camera=config.id, **_keeping(config, 0))

    def change(self, camera_id: str, change: CameraChange, check: Callable[[CameraConfig], object], actor: str) -> None:
        given = change.model_dump(exclude_unset=True)
        with self._database.write() as connection:
            sealed = connection.scalar(sa.select(cameras.c.config).filter_by(id=camera_id))
            if sealed is None:
                raise no_camera(camera_id)
            former = self._config(camera_id, sealed)
            config = former.changed(change)
            check(config)
            pauses.switch(connection, camera_id, former.paused, config.paused)
            connection.execute(cameras.update().filter_by(id=camera_id).values(config=self._sealed(config)))
            if config.keep_unknown_h < former.keep_unknown_h:
                shorten_unnamed(connection, camera_id, config.keep_unknown_s)
            keeping = _keeping(config, former.keep_unknown_h)
            _note_change(connection, actor, "camera.change", camera=camera_id, fields=sorted(given), **keeping)

    def delete(self, camera_id: str, actor: str) -> None:
        with self._database.write() as connection:
            if not connection.execute(cameras.delete().filter_by(id=camera_id)).rowcount:
                raise no_camera(camera_id)
            pauses.begin(connection, camera_id)
            shorten_unnamed(connection, camera_id, 0)
            _note_change(connection, actor, "camera.remove", camera=camera_id)

    def set_paused(self, paused: bool, actor: str) -> None:
        with self._database.write() as connection:
            pauses.switch(connection, pauses.SITE, facts.read(connection, facts.PAUSED) is not None, paused)
            facts.write(connection, facts.PAUSED, b"yes" if paused else None)
            _note_change(connection, actor, "recognition.pause" if paused else "recognition.resume")

    def pauses_between(self, since: float, until: float) -> list[pauses.Pause]:
        with self._database.read() as connection:
            return pauses.between(connection, since, until)

    def _is_outdated(self) -> bool:
        return not self._has_read or self._database.fact(facts.CAMERAS_REVISION) != self._plan.revision

    def _read_plan(self, former: CameraPlan) -> CameraPlan:
        """Cameras that have not changed since `former` are not decrypted again."""
        with self._database.snapshot() as connection:
            revision = facts.read(connection, facts.CAMERAS_REVISION)
            paused = facts.read(connection, facts.PAUSED) is not None
            plan = CameraPlan(revision, paused, {}, {}, capturing_cameras(connection))
            rows = connection.execute(sa.select(cameras)).all()
        for camera_id, sealed in sorted(rows):
            version = hashlib.sha256(sealed).hexdigest()[:16]
            plan.versions[camera_id] = version
            if former.versions.get(camera_id) == version:
                plan.configs[camera_id] = former.configs[camera_id]
            else:
                plan.configs[camera_id] = self._config(camera_id, sealed)
        return plan

    def _config(self, camera_id: str, sealed: bytes) -> CameraConfig:
        return CameraConfig.model_validate_json(self._database.unseal(cameras.c.config, camera_id, sealed))

    def _sealed(self, config: CameraConfig) -> bytes:
        return self._database.seal(cameras.c.config, config.id, config.model_dump_json().encode())


def no_camera(camera_id: str) -> NotFoundError:
    return NotFoundError("camera_not_found", f"There is no camera {camera_id!r}.")


def _keeping(config: CameraConfig, former_h: float) -> dict[str, float]:
    """The audit log says for how long passers-by's walks are kept, whenever that changes."""
    return {"keep_unknown_h": config.keep_unknown_h} if config.keep_unknown_h != former_h else {}


def _note_change(connection: sa.Connection, actor: str, action: str, **details: object) -> None:
    facts.renew(connection, facts.CAMERAS_REVISION)
    audit.record(connection, actor, action, None, **details)
