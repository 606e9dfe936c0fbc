"""Single named values."""

import secrets

import sqlalchemy as sa

from gaitwatch.storage.tables import facts

KEY_CHECK = "key check"
PROBE = "probe"  # renewed by each health check
SITE_ID = "site id"  # by which a cluster knows its own data, wherever that is moved or restored
MOVED_OUT = "moved out"
MOVED_IN = "moved in"  # the same random value as MOVED_OUT, in the other database of a move
PAUSED = "paused"
CAMERAS_REVISION = "fleet revision"  # a stored name; renewed whenever the cameras' plan changes
SOURCES_REVISION = "sources revision"  # the audit log's entry for the latest erasure of a source
SWEPT_UP_TO = "swept up to"  # an event's id; present while later events may hold an erased candidate
UNSCRUBBED = "unscrubbed"  # present from a deletion until the files hold no trace of it

_VALUE = sa.select(facts.c.value).where(facts.c.name == sa.bindparam("name"))


def read(connection: sa.Connection, name: str) -> bytes | None:
    value: bytes | None = connection.scalar(_VALUE, {"name": name})
    return value


def write(connection: sa.Connection, name: str, value: bytes | None) -> None:
    connection.execute(facts.delete().filter_by(name=name))
    if value is not None:
        connection.execute(facts.insert().values(name=name, value=value))


def renew(connection: sa.Connection, name: str) -> bytes:
    value = secrets.token_bytes(16)
    write(connection, name, value)
    return value
