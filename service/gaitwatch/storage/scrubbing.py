"""Clears the database's files of what deleted rows leave behind."""

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO

import sqlalchemy as sa

from gaitwatch.storage import facts, tables
from gaitwatch.storage.backends import BUSY_TIMEOUT, Backend, Sqlite
from gaitwatch.storage.leftovers import holds_any

QUICK_SCRUB_BYTES = 32 * 2**20  # rewritten in a fraction of a second


class SqliteFiles:
    """A SQLite file and its write-ahead log."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._raw: BinaryIO | None = None

    @property
    def scrubs_quickly(self) -> bool:
        return self._file.stat().st_size < QUICK_SCRUB_BYTES

    def purge_log(self, connection: sa.Connection) -> bool:
        """Deleted rows linger in the write-ahead log until it is emptied. False if a reader still needs it."""
        connection.exec_driver_sql("PRAGMA busy_timeout=1000")
        try:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            connection.exec_driver_sql(f"PRAGMA {BUSY_TIMEOUT}")

    def needs_rewriting(self, ciphertexts: Sequence[bytes] | None) -> bool:
        """Whether the file may still hold any of these deleted values; None stands for unknown ones."""
        if ciphertexts is None or self.scrubs_quickly:
            return True
        # It stays open, because closing any descriptor of the file would drop SQLite's own locks.
        self._raw = self._raw or self._file.open("rb", buffering=0)
        return holds_any(self._raw, ciphertexts)

    def scrub(self, connection: sa.Connection, rewrite: bool) -> bool:
        """Rewrites the whole file, or else only the small tables that hold ids and names."""
        if rewrite:
            connection.exec_driver_sql("VACUUM")
            return self.purge_log(connection)
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        try:
            connection.exec_driver_sql(Sqlite.begin_writing)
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

    def close(self) -> None:
        if self._raw:
            self._raw.close()
        self._raw = None


class PostgresFiles:
    """A server's files, which only VACUUM reaches."""

    scrubs_quickly = False

    def purge_log(self, connection: sa.Connection) -> bool:
        """The server recycles its log by itself."""
        return True

    def needs_rewriting(self, ciphertexts: Sequence[bytes] | None) -> bool:
        return False

    def scrub(self, connection: sa.Connection, rewrite: bool) -> bool:
        connection.exec_driver_sql(
            "VACUUM subjects, walks, events, previews, kept_walks, captures, captured_walks, enrolments"
        )
        return True

    def close(self) -> None:
        """It holds nothing open."""


class Scrubber:
    """Keeps track of erasures, also across restarts, until the files hold no trace of them."""

    def __init__(
        self,
        backend: Backend,
        writer_lock: AbstractContextManager[object],
        write: Callable[[], AbstractContextManager[sa.Connection]],
    ) -> None:
        self._engine = backend.engine
        self._files = SqliteFiles(backend.file) if isinstance(backend, Sqlite) else PostgresFiles()
        self._writer_lock = writer_lock
        self._write = write
        self._scrubbing = threading.Lock()
        self._deleted: list[bytes] | None = None  # since the last scrub; None if that is not known

    def note_erased(self, connection: sa.Connection, ciphertexts: list[bytes] | None) -> None:
        """In a write transaction, for the next scrub. Random keys serve as well as ciphertexts."""
        earlier = self._deleted if facts.read(connection, facts.UNSCRUBBED) else []
        if earlier is None or ciphertexts is None:
            self._deleted = None
        else:
            self._deleted = earlier + ciphertexts
        facts.renew(connection, facts.UNSCRUBBED)

    def scrub_if_quick(self) -> None:
        """Just after an erasure. What fails or is left stays noted for `scrub`."""
        with suppress(sa.exc.OperationalError, OSError):
            if self._files.scrubs_quickly:
                self.scrub()
            else:
                self.purge_log()

    def scrub(self) -> None:
        with self._scrubbing:
            with self._writer_lock:
                with self._engine.connect() as connection:
                    before = facts.read(connection, facts.UNSCRUBBED)
                deleted = self._deleted
                if before is None or not self.purge_log():
                    return
            rewrite = self._files.needs_rewriting(deleted)  # writers go on meanwhile
            with self._writer_lock, self._engine.connect() as connection:
                if not self._files.scrub(connection, rewrite):
                    return
            with self._write() as connection:
                if facts.read(connection, facts.UNSCRUBBED) == before:
                    facts.write(connection, facts.UNSCRUBBED, None)
                    self._deleted = None

    def purge_log(self) -> bool:
        with self._writer_lock, self._engine.connect() as connection:
            return self._files.purge_log(connection)

    def close(self) -> None:
        """After the backend's connections, whose locks on the file this would drop. It can be used again."""
        self._files.close()
