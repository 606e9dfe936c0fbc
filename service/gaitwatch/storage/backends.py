"""Connections to SQLite and to PostgreSQL. Statements commit at once, unless a BEGIN is sent."""

import os
from pathlib import Path
from typing import Any

import psycopg
import sqlalchemy as sa
from filelock import FileLock, Timeout

from gaitwatch.errors import ConflictError
from gaitwatch.storage.lease import LeaseKeeper, LockTakenError

OPTIONS: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}
BUSY_TIMEOUT = "busy_timeout=30000"
PRAGMAS = (BUSY_TIMEOUT, "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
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
    """The backend for one file, which one service uses at a time."""

    begin_writing = "BEGIN IMMEDIATE"
    begin_snapshot = "BEGIN"

    def __init__(self, file: Path) -> None:
        self.file = file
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
        self._lock.release()


class Postgres:
    """The backend for a server, which replicas may share."""

    begin_writing = f"BEGIN; {TIMEOUTS}; SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
    begin_snapshot = f"BEGIN ISOLATION LEVEL REPEATABLE READ; {TIMEOUTS}"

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
