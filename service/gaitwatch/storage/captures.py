"""Enrolment from a camera. Walks wait here for a few minutes, until an admin says which are the subject's."""

import time
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import sqlalchemy as sa

from gaitwatch.errors import NotFoundError
from gaitwatch.pipeline.observation import Observation
from gaitwatch.runtime import wire
from gaitwatch.storage import audit, facts, preconditions
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import captured_walks, captures

LIFETIME_S = 600.0

_TAKEN = sa.select(sa.func.count()).where(captured_walks.c.capture_id == captures.c.id).scalar_subquery()


@dataclass(frozen=True)
class CaptureEntry:
    """One waiting walk, as it is stored."""

    walk: Observation
    began_at: float  # Unix time


@dataclass(frozen=True)
class Capture:
    """A request for a camera's next walks, with those that have come."""

    id: str
    subject_id: str
    camera: str
    wanted: int
    expires_at: float
    walks: list[CaptureEntry] = field(default_factory=list)

    def walk(self, number: int) -> Observation:
        if not 0 <= number < len(self.walks):
            raise NotFoundError("walk_not_found", f"The capture has {len(self.walks)} walks, numbered from 0.")
        return self.walks[number].walk


class CaptureStore:
    """Reads and writes captures and their waiting walks."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, subject_id: str, camera: str, wanted: int, actor: str) -> Capture:
        capture = Capture(uuid.uuid4().hex, subject_id, camera, wanted, time.time() + LIFETIME_S)
        with self._database.write() as connection:
            connection.execute(captures.insert(), {column.name: vars(capture)[column.name] for column in captures.c})
            facts.renew(connection, facts.CAMERAS_REVISION)
            audit.record(connection, actor, "capture.start", camera=camera)
        return capture

    def get(self, capture_id: str) -> Capture:
        theirs = sa.select(captured_walks.c.key, captured_walks.c.walk).filter_by(capture_id=capture_id)
        with self._database.snapshot() as connection:
            row = connection.execute(sa.select(captures).filter_by(id=capture_id)).first()
            sealed = connection.execute(theirs.order_by(captured_walks.c.number)).all()
        if row is None or row.expires_at < time.time():
            raise _no_capture()
        walks = [
            wire.unpack(self._database.unseal(captured_walks.c.walk, key, walk), CaptureEntry) for key, walk in sealed
        ]
        return Capture(**row._asdict(), walks=walks)

    def open_ids(self, subject_id: str | None) -> list[str]:
        """Oldest first."""
        query = sa.select(captures.c.id).where(captures.c.expires_at >= time.time()).order_by(captures.c.expires_at)
        with self._database.read() as connection:
            return list(connection.scalars(query.filter_by(subject_id=subject_id) if subject_id else query))

    def required(self, capture: Capture) -> AbstractContextManager[None]:
        """Erasing its subject ends a capture, as discarding it does."""

        def check(connection: sa.Connection) -> None:
            if not connection.scalar(sa.select(captures.c.id).filter_by(id=capture.id)):
                raise _no_capture()

        return preconditions.required(check)

    def offer(self, camera: str, walk_id: str, entry: CaptureEntry) -> None:
        """Gives the walk to each capture that waits on its camera."""
        waiting = sa.select(captures.c.id, _TAKEN).where(captures.c.camera == camera, captures.c.wanted > _TAKEN)
        with self._database.write() as connection:
            for capture_id, taken in connection.execute(waiting).all():
                key = f"{capture_id} {walk_id}"
                if not connection.scalar(sa.select(captured_walks.c.key).filter_by(key=key)):
                    walk = self._database.seal(captured_walks.c.walk, key, wire.pack(entry))
                    row = {"key": key, "capture_id": capture_id, "number": taken, "walk": walk}
                    connection.execute(captured_walks.insert(), row)
                    facts.renew(connection, facts.CAMERAS_REVISION)

    def end(self, capture: Capture) -> None:
        self._end(captures.c.id == capture.id)

    def expire(self) -> None:
        expired = captures.c.expires_at < time.time()
        with self._database.read() as connection:
            if not connection.scalar(sa.select(captures.c.id).where(expired)):
                return
        self._end(expired)

    def _end(self, which: sa.ColumnElement[bool]) -> None:
        with self._database.write() as connection:
            end_captures(connection, which)
        self._database.scrubber.purge_log()


def end_captures(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    if connection.execute(captures.delete().where(which)).rowcount:
        facts.renew(connection, facts.CAMERAS_REVISION)


def capturing_cameras(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(captures.c.camera).where(captures.c.wanted > _TAKEN)))


def _no_capture() -> NotFoundError:
    return NotFoundError("capture_not_found", "There is no such capture. It may have expired; start another.")
