"""Cameras' final decisions. Subjects appear in them by key."""

from datetime import UTC, datetime

import sqlalchemy as sa

from gaitwatch.reports import Event
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import events, subjects


class EventStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, event: Event) -> None:
        """Stores nothing if the event's subject has just been deleted."""
        row = {"camera": event.camera, "time": event.time.timestamp(), "subject_key": event.subject}
        with self._database.write() as connection:
            if not event.subject or connection.scalar(sa.select(subjects.c.key).filter_by(key=event.subject)):
                connection.execute(events.insert().values(**row, walk=event.model_dump_json()))

    def after(self, last_id: int, limit: int, camera: str | None, subject_id: str | None) -> list[Event]:
        query = sa.select(events.c.id, events.c.walk).where(events.c.id > last_id).order_by(events.c.id).limit(limit)
        if camera:
            query = query.where(events.c.camera == camera)
        if subject_id:
            key = sa.select(subjects.c.key).filter_by(id=subject_id, calibration_only=False).scalar_subquery()
            query = query.where(events.c.subject_key == key)
        with self._database.read() as connection:
            rows = connection.execute(query).all()
        return [Event.model_validate_json(walk).model_copy(update={"id": number}) for number, walk in rows]

    def last_id(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(sa.select(sa.func.max(events.c.id))) or 0

    def expire(self, before: datetime) -> None:
        with self._database.write() as connection:
            connection.execute(events.delete().where(events.c.time < before.astimezone(UTC).timestamp()))
