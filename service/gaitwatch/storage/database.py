"""Opens a data folder: one service at a time, the right key, and the current schema."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from cryptography.exceptions import InvalidTag
from filelock import FileLock, Timeout

from gaitwatch.errors import InputError
from gaitwatch.storage.codec import Codec, write_new_key
from gaitwatch.storage.tables import facts

PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "busy_timeout=10000")
KEY_CHECK = "key check"


class Database:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = FileLock(folder / "lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError("data_in_use", f"Another gaitwatch is using {folder}. Stop it first.") from None
        file = folder / "gaitwatch.db"
        file.touch(mode=0o600)
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)), max_overflow=-1, hide_parameters=True
        )
        sa.event.listen(self._engine, "connect", _configure)
        sa.event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        self._writer = threading.Lock()
        try:
            with self.write() as connection:
                _migrate(connection)
                self.codec = _unlock(connection, folder / "encryption.key")
        except BaseException:
            self.close()
            raise

    def read(self) -> sa.Connection:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, which also makes event ids visible in order."""
        with self._writer, self._engine.begin() as connection:
            yield connection

    def fact(self, name: str) -> bytes | None:
        with self.read() as connection:
            return _fact(connection, name)

    def record_fact(self, name: str, value: bytes) -> None:
        with self.write() as connection:
            connection.execute(facts.insert().values(name=name, value=value))

    def purge_log(self) -> None:
        """Deleted rows linger in the write-ahead log until it is emptied."""
        with self._writer, self._engine.raw_connection() as connection:
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()
        self._lock.release()


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # sqlite3's own transactions leave out reads and schema changes
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _migrate(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "gaitwatch.storage:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise InputError(
            "newer_format", "The data folder was written by a newer gaitwatch. Upgrade this one."
        ) from None


def _fact(connection: sa.Connection, name: str) -> bytes | None:
    return connection.scalar(sa.select(sa.type_coerce(facts.c.value, sa.LargeBinary)).where(facts.c.name == name))


def _unlock(connection: sa.Connection, key_file: Path) -> Codec:
    check = _fact(connection, KEY_CHECK)
    if check is None and not key_file.exists():
        write_new_key(key_file)
    try:
        codec = Codec.from_file(key_file)
        if check is None:
            connection.execute(facts.insert().values(name=KEY_CHECK, value=codec.seal(b"", KEY_CHECK)))
        else:
            codec.open(check, KEY_CHECK)
    except (FileNotFoundError, ValueError, InvalidTag):
        message = f"{key_file} is missing, or is not the key of this database. Restore it from your backup."
        raise InputError("wrong_encryption_key", message) from None
    return codec
