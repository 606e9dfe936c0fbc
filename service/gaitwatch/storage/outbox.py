"""Which events still have to reach which consumer. An entry only points at its event, and is erased with it."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gaitwatch.schema.events import Event
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import outbox, webhooks

MAX_POSTPONEMENT_S = 60

_ENABLED = sa.select(webhooks.c.id, webhooks.c.filters).filter_by(disabled=False)


class Entry(NamedTuple):
    """An event that waits for one destination."""

    event_id: int
    refusals: int


def post(connection: sa.Connection, stored: Sequence[Event], standing: Sequence[str]) -> None:
    """In the events' own transaction."""
    enabled = connection.execute(_ENABLED).all()
    entries = [
        {"destination": destination, "event_id": event.id, "refusals": 0, "due_at": 0}
        for event in stored
        for destination in (*standing, *(webhook for webhook, filters in enabled if _passes(event, filters)))
    ]
    if entries:
        connection.execute(outbox.insert(), entries)


def _passes(event: Event, filters: Mapping[str, list[str] | None]) -> bool:
    values = {"cameras": event.camera, "subjects": event.subject, "decisions": event.decision}
    return all((wanted := filters[name]) is None or value in wanted for name, value in values.items())


class Outbox:
    """The queue of undelivered events, by destination."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def next_for(self, destination: str) -> Entry | None:
        """Events that were never refused go first, in order. The others then take turns."""
        entries = sa.select(outbox.c.event_id, outbox.c.refusals).filter_by(destination=destination)
        fresh = entries.filter_by(refusals=0).order_by(outbox.c.event_id)
        due = entries.where(outbox.c.due_at <= time.time()).order_by(outbox.c.due_at)
        with self._database.read() as connection:
            row = connection.execute(fresh.limit(1)).first() or connection.execute(due.limit(1)).first()
        return Entry(*row) if row else None

    def settle(self, destination: str, event_id: int) -> None:
        with self._database.write() as connection:
            connection.execute(outbox.delete().filter_by(destination=destination, event_id=event_id))
            counted = {"delivered": webhooks.c.delivered + 1, "delivered_at": time.time()}
            connection.execute(webhooks.update().filter_by(id=destination).values(counted))

    def postpone(self, destination: str, event_id: int) -> None:
        """An event that a consumer refuses must not hold up those after it."""
        entry = {"destination": destination, "event_id": event_id}
        with self._database.write() as connection:
            refusals = connection.scalar(sa.select(outbox.c.refusals).filter_by(**entry)) or 0
            due_at = time.time() + min(2 ** min(refusals, 10), MAX_POSTPONEMENT_S)
            connection.execute(outbox.update().filter_by(**entry).values(refusals=refusals + 1, due_at=due_at))

    def pending(self) -> dict[str, int]:
        counts = sa.select(outbox.c.destination, sa.func.count()).group_by(outbox.c.destination)
        with self._database.read() as connection:
            return dict(connection.execute(counts).all())
