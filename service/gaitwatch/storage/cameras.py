"""Cameras' settings, as opaque documents."""

import sqlalchemy as sa

from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import cameras


class CameraStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[bytes]:
        with self._database.read() as connection:
            rows = connection.execute(sa.select(cameras).order_by(cameras.c.id)).all()
        return [self._database.codec.open(config, f"camera {camera_id}") for camera_id, config in rows]

    def put(self, camera_id: str, config: bytes) -> None:
        sealed = self._database.codec.seal(config, f"camera {camera_id}")
        with self._database.write() as connection:
            connection.execute(cameras.delete().filter_by(id=camera_id))
            connection.execute(cameras.insert().values(id=camera_id, config=sealed))

    def delete(self, camera_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(cameras.delete().filter_by(id=camera_id))
