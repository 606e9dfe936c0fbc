"""All that differs between SQLite and PostgreSQL. Statements commit at once, unless a BEGIN is sent."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import psycopg
import sqlalchemy as sa
from filelock import FileLock, Timeout

from gaitwatch.errors import ConflictError
from gaitwatch.storage import tables
from gaitwatch.storage.lease import LeaseKeeper, LockTakenError

OPTIONS: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}
PRAGMAS = ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
QUICK_SCRUB_BYTES = 32 * 2**20  # rewritten in a fraction of a second
WRITERS_LOCK = 0x6761_6974  # any number that other programs do not use
# A replica that freezes in a transaction must not hold up the others. PgBouncer passes on no session settings.
TIMEOUTS = "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '30s'"
# Unless the URL sets them. The keepalives find a single connection that a firewall has forgotten.
DEFAULT_PARAMETERS = {
    "application_name": "gaitwatch",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


class Sqlite:
    begin_writing, begin_snapshot = "BEGIN IMMEDIATE", "BEGIN"

    def __init__(self, file: Path) -> None:
        self.file = file
        self._raw: BinaryIO | None = None
        self._lock = FileLock(file.with_name("lock"), thread_local=False)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
        self._opened = file.stat()
        self.engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)), max_overflow=-1, **OPTIONS)
        sa.event.listen(self.engine, "do_connect", lambda *_: self.check_durable())
        sa.event.listen(self.engine, "connect", _configure)

    def claim(self, shared: bool) -> None:
        """One service at a time, since the file cannot be shared between machines."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            message = f"Another gaitwatch is using {self.file.parent}. Stop it first."
            raise ConflictError("data_in_use", message) from None

    def check_durable(self) -> None:
        """SQLite goes on writing to a file that has been removed or replaced, and would make a missing one anew."""
        try:
            if not os.path.samestat(self.file.stat(), self._opened):
                raise OSError(f"{self.file} has been replaced; restart the service")
            if not (os.access(self.file, os.W_OK) and os.access(self.file.parent, os.W_OK)):
                raise OSError(f"{self.file} or its folder is read-only")
        except OSError as error:
            raise unavailable(error) from None

    @property
    def scrubs_quickly(self) -> bool:
        return self.file.stat().st_size < QUICK_SCRUB_BYTES

    def purge_log(self, connection: sa.Connection) -> bool:
        """Deleted rows linger in the write-ahead log until it is emptied. False if a reader still needs it."""
        connection.exec_driver_sql("PRAGMA busy_timeout=1000")
        try:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            connection.exec_driver_sql(f"PRAGMA {PRAGMAS[0]}")

    def needs_rewriting(self, ciphertexts: Sequence[bytes] | None) -> bool:
        """Whether the file may still hold any of these deleted values; None stands for unknown ones."""
        if ciphertexts is None or self.scrubs_quickly:
            return True
        from gaitwatch.storage.leftovers import holds_any

        # It stays open, because closing any descriptor of the file would drop SQLite's own locks.
        self._raw = self._raw or self.file.open("rb", buffering=0)
        return holds_any(self._raw, ciphertexts)

    def scrub(self, connection: sa.Connection, rewrite: bool) -> bool:
        """Rewrites the whole file, or else only the small tables that hold ids and names."""
        if rewrite:
            connection.exec_driver_sql("VACUUM")
            return self.purge_log(connection)
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        try:
            connection.exec_driver_sql(self.begin_writing)
            for table in (tables.subjects, tables.captures, tables.enrolments):
                rows = [row._asdict() for row in connection.execute(sa.select(table))]
                connection.execute(table.delete())
                if rows:
                    connection.execute(table.insert(), rows)
            connection.commit()
        finally:
            connection.rollback()
            connection.exec_driver_sql("PRAGMA foreign_keys=ON")
        return self.purge_log(connection)

    @staticmethod
    def last_event_id(connection: sa.Connection) -> int:
        """The highest ever given, whether or not its event is still there."""
        return connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'events'").scalar() or 0

    def skip_event_ids(self, connection: sa.Connection, up_to: int) -> None:
        last = max(up_to, self.last_event_id(connection))
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = 'events'")
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES ('events', ?)", (last,))

    def close(self) -> None:
        self.engine.dispose()
        if self._raw:
            self._raw.close()
        self._lock.release()


class Postgres:
    begin_writing = f"BEGIN; {TIMEOUTS}; SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
    begin_snapshot = f"BEGIN ISOLATION LEVEL REPEATABLE READ; {TIMEOUTS}"
    scrubs_quickly = False

    def __init__(self, url: str) -> None:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
        self.engine = sa.create_engine(address, pool_size=8, max_overflow=8, pool_pre_ping=True, **OPTIONS)
        _, parameters = self.engine.dialect.create_connect_args(address)
        self._keeper = LeaseKeeper(DEFAULT_PARAMETERS | dict(parameters))
        sa.event.listen(self.engine, "do_connect", lambda *_: self._keeper.connect())
        sa.event.listen(self.engine, "handle_error", _as_outage)

    def claim(self, shared: bool) -> None:
        """Replicas share a database; a service without NATS, a restore or a key rotation needs it alone."""
        try:
            self._keeper.lock(shared)
        except LockTakenError:
            message = "Another gaitwatch is using this database. Stop it first; replicas need GAITWATCH_NATS_URL."
            raise ConflictError("data_in_use", message) from None
        except psycopg.Error as error:
            raise unavailable(error) from None

    def check_durable(self) -> None:
        """The server answers for that."""

    def purge_log(self, connection: sa.Connection) -> bool:
        """The server recycles its log by itself."""
        return True

    def needs_rewriting(self, ciphertexts: Sequence[bytes] | None) -> bool:
        return False

    def scrub(self, connection: sa.Connection, rewrite: bool) -> bool:
        connection.exec_driver_sql("VACUUM subjects, walks, events, previews, captures, captured_walks, enrolments")
        return True

    @staticmethod
    def last_event_id(connection: sa.Connection) -> int:
        return connection.exec_driver_sql("SELECT last_value FROM events_id_seq WHERE is_called").scalar() or 0

    def skip_event_ids(self, connection: sa.Connection, up_to: int) -> None:
        if up_to > self.last_event_id(connection):
            connection.execute(sa.select(sa.func.setval("events_id_seq", up_to)))

    def close(self) -> None:
        self.engine.dispose()
        self._keeper.close()


Backend = Sqlite | Postgres


def _configure(connection: Any, _record: object) -> None:
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _as_outage(context: sa.engine.ExceptionContext) -> Exception | None:
    """psycopg counts a lost session and a read-only server as internal errors, which nobody would try again."""
    error = context.original_exception
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True  # after a failover, a new connection may reach the new primary
    if isinstance(error, psycopg.Error) and context.is_disconnect and not context.is_pre_ping:
        return unavailable(error)
    return None


def unavailable(cause: BaseException) -> sa.exc.OperationalError:
    """The one error by which callers know that the database may work again later."""
    return sa.exc.OperationalError(None, None, cause)


def is_disk_full(error: sa.exc.DBAPIError) -> bool:
    # A full disk also stops SQLite from growing its index of the log.
    names = getattr(error.orig, "sqlite_errorname", None), getattr(error.orig, "sqlstate", None)
    return not {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"}.isdisjoint(names)
