"""Opens a site's database with the right key and the current schema, and hands out transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa

from gaitwatch.errors import ConflictError, NotFoundError, OutageError
from gaitwatch.settings import Settings
from gaitwatch.storage import facts, preconditions
from gaitwatch.storage.backends import Backend, Sqlite
from gaitwatch.storage.formats import FORMAT, migrate, stored_format
from gaitwatch.storage.keyring import Keyring
from gaitwatch.storage.scrubbing import Scrubber
from gaitwatch.storage.tables import erased, place

FILE_NAME = "gaitwatch.db"

# "beside" is for a local command that works while a service runs. Only "moving" opens one that was moved away.
Use = Literal["alone", "replica", "beside", "moving"]


class Database:
    """One site's open database: its transactions, its key and its scrubber."""

    def __init__(
        self, settings: Settings, use: Use = "alone", may_be_new: bool = True, offered_key: Path | None = None
    ) -> None:
        self.keyring = Keyring(settings)
        self.backend = _backend(settings, may_be_new)
        self._writer = threading.RLock()
        self.scrubber = Scrubber(self.backend, self._writer, self.write)
        try:
            if use != "beside" or not self._is_current():
                self.backend.claim(shared=use == "replica")
            with self._transaction() as connection:
                migrate(connection)
                if use != "moving" and facts.read(connection, facts.MOVED_OUT):
                    raise _moved_away(settings)
                self.codec = self.keyring.unlock(connection, offered_key)
        except BaseException as error:
            self.close()
            if isinstance(error, sa.exc.DBAPIError):
                raise OutageError("database_unavailable", f"The database cannot be opened: {error.orig}") from None
            raise

    def read(self) -> sa.Connection:
        return self.backend.engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """For several reads that must agree with each other."""
        with self.read() as connection:
            connection.exec_driver_sql(self.backend.begin_snapshot)
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, also across replicas, which makes ids visible in order."""
        with self._transaction() as connection:
            self.keyring.check_kept(connection, self.codec)
            preconditions.check(connection)
            yield connection
        preconditions.settle()

    def probe(self) -> None:
        """Raises what a write would raise now."""
        with self.write() as connection:
            facts.renew(connection, facts.PROBE)

    @contextmanager
    def erase(self, ciphertexts: list[bytes] | None = None) -> Iterator[sa.Connection]:
        """A transaction whose deleted rows must leave no trace in the files. A large database is scrubbed later.

        If the caller gathers the sealed values that it deletes in `ciphertexts`, that is much cheaper.
        """
        with self.write() as connection:
            yield connection
            self.scrubber.note_erased(connection, ciphertexts)
        self.scrubber.scrub_if_quick()

    @property
    def needs_scrub(self) -> bool:
        with self.snapshot() as connection:
            return any(facts.read(connection, name) for name in (facts.SWEPT_UP_TO, facts.UNSCRUBBED))

    def fact(self, name: str) -> bytes | None:
        with self.read() as connection:
            return facts.read(connection, name)

    def site_id(self) -> bytes:
        with self.write() as connection:
            return facts.read(connection, facts.SITE_ID) or facts.renew(connection, facts.SITE_ID)

    def seal(self, column: sa.Column[Any], primary_key: object, plain: bytes) -> bytes:
        return self.codec.seal(plain, place(column, primary_key))

    def unseal(self, column: sa.Column[Any], primary_key: object, sealed: bytes) -> bytes:
        return self.codec.open(sealed, place(column, primary_key))

    def close(self) -> None:
        self.backend.close()
        self.scrubber.close()

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self._writer, self.read() as connection:
            connection.exec_driver_sql(self.backend.begin_writing)
            yield connection
            self.backend.check_durable()
            connection.commit()

    def _is_current(self) -> bool:
        with self.read() as connection:
            return stored_format(connection) == FORMAT


def keep_erased(connection: sa.Connection, key: str) -> None:
    """No restore will bring back the row with this primary key."""
    connection.execute(erased.insert().values(key=key))


def _moved_away(settings: Settings) -> ConflictError:
    if settings.database_url:
        whereabouts = "The data has been moved from PostgreSQL to SQLite. Unset GAITWATCH_DATABASE_URL"
    else:
        whereabouts = f"The data has been moved from {settings.data_dir} to PostgreSQL. Set GAITWATCH_DATABASE_URL"
    return ConflictError("data_moved", f"{whereabouts}, or repeat `gaitwatch move` if that did not finish.")


def _backend(settings: Settings, may_be_new: bool) -> Backend:
    if settings.database_url:
        from gaitwatch.storage.postgres import Postgres  # its driver is slow to import

        return Postgres(settings.database_url.get_secret_value())
    if not may_be_new and not (settings.data_dir / FILE_NAME).exists():
        raise NotFoundError("no_data", f"There is no gaitwatch data in {settings.data_dir}. Set --data-dir.")
    return Sqlite(settings.data_dir / FILE_NAME)
