"""All that differs between SQLite and PostgreSQL. Statements commit at once, unless a BEGIN is sent."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import sqlalchemy as sa
from filelock import FileLock, Timeout

from gaitwatch.errors import ConflictError
from gaitwatch.storage import tables

OPTIONS: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}
PRAGMAS = ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
QUICK_SCRUB_BYTES = 32 * 2**20  # rewritten in a fraction of a second
WRITERS_LOCK = 0x6761_6974  # any number that other programs do not use
# A replica that freezes while it writes must not hold up the others.
SESSION_SETTINGS = "-c idle_in_transaction_session_timeout=10s -c lock_timeout=30s"


class Sqlite:
    begin_writing, begin_snapshot = "BEGIN IMMEDIATE", "BEGIN"

    def __init__(self, file: Path) -> None:
        self.file = file
        self._raw: BinaryIO | None = None
        self._lock = FileLock(file.with_name("lock"), thread_local=False)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
        self.engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)), max_overflow=-1, **OPTIONS)
        sa.event.listen(self.engine, "connect", _configure)

    def claim(self, shared: bool) -> None:
        """One service at a time, since the file cannot be shared between machines."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            message = f"Another gaitwatch is using {self.file.parent}. Stop it first."
            raise ConflictError("data_in_use", message) from None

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
            for table in (tables.subjects, tables.captures):
                rows = [row._asdict() for row in connection.execute(sa.select(table))]
                connection.execute(table.delete())
                if rows:
                    connection.execute(table.insert(), rows)
            connection.commit()
        finally:
            connection.rollback()
            connection.exec_driver_sql("PRAGMA foreign_keys=ON")
        return self.purge_log(connection)

    def skip_used_ids(self, connection: sa.Connection) -> None:
        """AUTOINCREMENT does this by itself."""

    def close(self) -> None:
        self.engine.dispose()
        if self._raw:
            self._raw.close()
        self._lock.release()


class Postgres:
    begin_writing = f"BEGIN; SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    scrubs_quickly = False

    def __init__(self, url: str) -> None:
        self._name = "gaitwatch tool"
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
        self.engine = sa.create_engine(address, pool_size=8, max_overflow=8, pool_pre_ping=True, **OPTIONS)
        sa.event.listen(self.engine, "do_connect", self._describe)

    def claim(self, shared: bool) -> None:
        """Replicas share a database; a service without NATS, a restore or a key rotation needs it alone."""
        rivals = ["gaitwatch alone"] if shared else ["gaitwatch alone", "gaitwatch replica"]
        self.engine.dispose()
        self._name = "gaitwatch replica" if shared else "gaitwatch alone"
        query = """SELECT 1 FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid() AND application_name = ANY(:rivals)"""
        with self.engine.connect() as connection:
            if connection.scalar(sa.text(query), {"rivals": rivals}):
                message = "Another gaitwatch is using this database. Stop it first; replicas need GAITWATCH_NATS_URL."
                raise ConflictError("data_in_use", message)

    def purge_log(self, connection: sa.Connection) -> bool:
        """The server recycles its log by itself."""
        return True

    def needs_rewriting(self, ciphertexts: Sequence[bytes] | None) -> bool:
        return False

    def scrub(self, connection: sa.Connection, rewrite: bool) -> bool:
        connection.exec_driver_sql("VACUUM subjects, walks, events, previews, captures, captured_walks")
        return True

    def skip_used_ids(self, connection: sa.Connection) -> None:
        """After events were inserted with their ids."""
        highest = "greatest((SELECT max(id) FROM events), (SELECT last_value FROM events_id_seq))"
        connection.exec_driver_sql(f"SELECT setval('events_id_seq', {highest})")

    def close(self) -> None:
        self.engine.dispose()

    def _describe(self, _dialect: object, _record: object, _arguments: object, parameters: dict[str, Any]) -> None:
        parameters.setdefault("connect_timeout", 3)
        parameters["application_name"] = self._name
        parameters["options"] = f"{SESSION_SETTINGS} {parameters.get('options', '')}"


Backend = Sqlite | Postgres


def _configure(connection: Any, _record: object) -> None:
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def is_disk_full(error: sa.exc.DBAPIError) -> bool:
    # A full disk also stops SQLite from growing its index of the log.
    names = getattr(error.orig, "sqlite_errorname", None), getattr(error.orig, "sqlstate", None)
    return not {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"}.isdisjoint(names)
