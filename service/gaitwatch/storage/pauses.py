"""When recognition was paused. A worker that was cut off goes on watching, and sends those walks afterwards."""

import time

import sqlalchemy as sa

from gaitwatch.storage.tables import pauses

SITE = ""  # in place of a camera's id
KEPT_S = 30 * 86400  # far longer than a walk waits for a replica


def begin(connection: sa.Connection, camera: str) -> None:
    now = time.time()
    connection.execute(pauses.delete().where(sa.func.coalesce(pauses.c.ended_at, pauses.c.began_at) < now - KEPT_S))
    if not connection.scalar(sa.select(sa.exists().where(pauses.c.camera == camera, pauses.c.ended_at.is_(None)))):
        connection.execute(pauses.insert().values(camera=camera, began_at=now))


def end(connection: sa.Connection, camera: str) -> bool:
    """False if no beginning is known."""
    ongoing = pauses.update().filter_by(camera=camera, ended_at=None)
    return connection.execute(ongoing.values(ended_at=time.time())).rowcount > 0


def switch(connection: sa.Connection, camera: str, was_paused: bool, paused: bool) -> None:
    if paused and not was_paused:
        begin(connection, camera)
    elif was_paused and not paused and not end(connection, camera):
        # It came with a backup or an upgrade, or began long ago, so it covers all the time before.
        connection.execute(pauses.delete().filter_by(camera=camera))
        connection.execute(pauses.insert().values(camera=camera, began_at=0, ended_at=time.time()))


def overlap(connection: sa.Connection, camera: str, began_at: float, ended_at: float) -> bool:
    """Whether a pause of this camera or of the site, now over, took any of this time."""
    during = (pauses.c.camera.in_([camera, SITE]), pauses.c.began_at < ended_at, pauses.c.ended_at > began_at)
    return bool(connection.scalar(sa.select(sa.exists().where(*during))))
