"""Takes erased subjects out of other people's events, a batch at a time, since no index leads to them."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from gaitwatch.schema.events import Event
from gaitwatch.storage import facts
from gaitwatch.storage.tables import events, subjects

SWEPT_AT_ONCE = 500  # so that cameras never wait long to write


class CandidateKey(msgspec.Struct):
    subject: str


class _Candidates(msgspec.Struct):
    """Reading only these is far quicker than reading an event whole."""

    candidates: list[CandidateKey]


class Batch(NamedTuple):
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
    decode = msgspec.json.Decoder(_Candidates).decode
    keys_in = {number: {each.subject for each in decode(walk).candidates} for number, walk in rows}
    keys = set[str]().union(*keys_in.values())
    present = enrolled(connection, keys)
    cleared = [
        {"number": number, "cleared": Event.model_validate_json(walk).among(present).model_dump_json()}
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
