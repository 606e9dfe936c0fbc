"""Single named values."""

import secrets

import sqlalchemy as sa

from gaitwatch.storage.tables import facts

KEY_CHECK = "key check"
PROBE = "probe"  # renewed by each health check
PAUSED = "paused"
FLEET_REVISION = "fleet revision"  # renewed whenever what the cameras should do changes
UNSCRUBBED = "unscrubbed"  # present from a deletion until the files hold no trace of it

_VALUE = sa.select(facts.c.value).where(facts.c.name == sa.bindparam("name"))


def read(connection: sa.Connection, name: str) -> bytes | None:
    value: bytes | None = connection.scalar(_VALUE, {"name": name})
    return value


def write(connection: sa.Connection, name: str, value: bytes | None) -> None:
    connection.execute(facts.delete().filter_by(name=name))
    if value is not None:
        connection.execute(facts.insert().values(name=name, value=value))


def renew(connection: sa.Connection, name: str) -> None:
    write(connection, name, secrets.token_bytes(16))
