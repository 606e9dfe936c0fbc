"""Takes erased subjects out of other people's events, a batch at a time, since no index leads to them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gaitwatch.storage import facts
from gaitwatch.storage.event_format import decode_event, encode_event, read_summary
from gaitwatch.storage.tables import events, subjects

SWEPT_AT_ONCE = 500  # so that cameras never wait long to write

_WALKS = sa.select(events.c.id, events.c.walk).order_by(events.c.id)


class Batch(NamedTuple):
    """What one step of a sweep did."""

    erased: list[bytes]  # the keys that were taken out
    is_last: bool


def start_sweep(connection: sa.Connection) -> None:
    facts.write(connection, facts.SWEPT_UP_TO, b"0")


def sweep_batch(connection: sa.Connection) -> Batch:
    swept = facts.read(connection, facts.SWEPT_UP_TO)
    if swept is None:
        return Batch([], is_last=True)
    rows = connection.execute(_WALKS.where(events.c.id > int(swept)).limit(SWEPT_AT_ONCE)).all()
    keys = {each.subject for _, walk in rows for each in read_summary(walk).candidates}
    present = enrolled(connection, keys)
    if erased := keys - present:
        _clear(connection, rows, present)
    is_last = len(rows) < SWEPT_AT_ONCE
    facts.write(connection, facts.SWEPT_UP_TO, None if is_last else str(rows[-1].id).encode())
    return Batch([key.encode() for key in erased], is_last)


def sweep_all(connection: sa.Connection) -> None:
    """Of a database that nobody else uses."""
    present = set(connection.scalars(sa.select(subjects.c.key)))
    for rows in connection.execute(_WALKS).partitions(SWEPT_AT_ONCE):
        _clear(connection, rows, present)


def enrolled(connection: sa.Connection, keys: Collection[str]) -> set[str]:
    return set(connection.scalars(sa.select(subjects.c.key).where(subjects.c.key.in_(keys))))


def _clear(connection: sa.Connection, rows: Sequence[sa.Row[int, str]], present: set[str]) -> None:
    cleared = [
        {"number": number, "cleared": encode_event(decode_event(walk, number).among(present))}
        for number, walk in rows
        if not present.issuperset([each.subject for each in read_summary(walk).candidates])
    ]
    if cleared:
        same_event = events.c.id == sa.bindparam("number")
        connection.execute(events.update().where(same_event).values(walk=sa.bindparam("cleared")), cleared)
