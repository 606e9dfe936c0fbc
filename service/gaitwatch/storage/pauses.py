"""When recognition was paused. A worker that was cut off goes on watching, and sends those walks afterwards."""

import time
from typing import NamedTuple

import sqlalchemy as sa

from gaitwatch.storage.tables import pauses

SITE = ""  # in place of a camera's id
KEPT_S = 30 * 86400  # far longer than a walk waits for a replica

_BETWEEN = sa.select(pauses).where(pauses.c.began_at < sa.bindparam("until"), pauses.c.ended_at > sa.bindparam("since"))


class Pause(NamedTuple):
    """A time in which a camera, or the site, was not to watch."""

    camera: str
    began_at: float
    ended_at: float

    def overlaps(self, camera: str, began_at: float, ended_at: float) -> bool:
        return self.camera in (camera, SITE) and self.began_at < ended_at and self.ended_at > began_at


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


def between(connection: sa.Connection, since: float, until: float) -> list[Pause]:
    """The pauses, now over, that took any of this time."""
    return [Pause(*row) for row in connection.execute(_BETWEEN, {"since": since, "until": until})]
