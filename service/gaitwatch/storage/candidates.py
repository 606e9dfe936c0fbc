"""Takes erased subjects out of other people's events, a batch at a time, since no index leads to them."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from gaitwatch.storage import facts
from gaitwatch.storage.event_format import decode_event, encode_event, read_summary
from gaitwatch.storage.tables import events, subjects

SWEPT_AT_ONCE = 500  # so that cameras never wait long to write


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
    following = sa.select(events.c.id, events.c.walk).where(events.c.id > int(swept)).order_by(events.c.id)
    rows = connection.execute(following.limit(SWEPT_AT_ONCE)).all()
    keys_in = {number: {each.subject for each in read_summary(walk).candidates} for number, walk in rows}
    keys = set[str]().union(*keys_in.values())
    present = enrolled(connection, keys)
    cleared = [
        {"number": number, "cleared": encode_event(decode_event(walk, number).among(present))}
        for number, walk in rows
        if not keys_in[number] <= present
    ]
    if cleared:
        same_event = events.c.id == sa.bindparam("number")
        connection.execute(events.update().where(same_event).values(walk=sa.bindparam("cleared")), cleared)
    is_last = len(rows) < SWEPT_AT_ONCE
    facts.write(connection, facts.SWEPT_UP_TO, None if is_last else str(rows[-1].id).encode())
    return Batch([key.encode() for key in keys - present], is_last)


def enrolled(connection: sa.Connection, keys: Collection[str]) -> set[str]:
    return set(connection.scalars(sa.select(subjects.c.key).where(subjects.c.key.in_(keys))))
