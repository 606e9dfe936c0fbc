"""What a database server or file must offer, and SQLite. Statements commit at once, unless a BEGIN is sent."""

import os
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa
from filelock import FileLock, Timeout

from gaitwatch.errors import ConflictError

OPTIONS: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}
BUSY_TIMEOUT = "busy_timeout=30000"
MAPPED = f"mmap_size={2**31}"  # halves the time of a pass over a whole file
PRAGMAS = ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")


class Backend(Protocol):
    """What differs between SQLite and PostgreSQL."""

    engine: sa.Engine
    begin_writing: str
    begin_snapshot: str

    def claim(self, shared: bool) -> None:
        """Raises if another gaitwatch has the database, unless both share it."""

    def check_durable(self) -> None:
        """Raises if a commit would not last."""

    def last_event_id(self, connection: sa.Connection) -> int:
        """The highest ever given, whether or not its event is still there."""

    def skip_event_ids(self, connection: sa.Connection, up_to: int) -> None: ...

    def close(self) -> None: ...


class Sqlite:
    """The backend for one file, which one service uses at a time."""

    begin_writing = "BEGIN IMMEDIATE"
    begin_snapshot = "BEGIN"

    def __init__(self, file: Path, is_scratch: bool = False) -> None:
        """A scratch file need not survive a crash, so nothing waits for the disk."""
        self.file = file
        self.unfinished = file.resolve().with_name(f"{file.name}.unfinished")  # while it is rebuilt
        self._lock = FileLock(file.with_name("lock"), thread_local=False)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
        self._opened = file.stat()
        self.engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)), max_overflow=-1, **OPTIONS)
        sa.event.listen(self.engine, "do_connect", lambda *_: self.check_durable())
        sa.event.listen(self.engine, "connect", partial(_configure, "OFF" if is_scratch else "FULL"))

    def claim(self, shared: bool) -> None:
        """One service at a time, since the file cannot be shared between machines."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            message = f"Another gaitwatch is using {self.file.parent}. Stop it first."
            raise ConflictError("data_in_use", message) from None
        self.remove_unfinished()

    def remove_unfinished(self) -> None:
        """No erasure would reach what a crash has left there."""
        for ending in ("", "-wal", "-shm", "-journal"):
            Path(f"{self.unfinished}{ending}").unlink(missing_ok=True)

    def note_replaced(self) -> None:
        """By this process, and on purpose."""
        self._opened = self.file.stat()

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
        return connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'events'").scalar() or 0

    def skip_event_ids(self, connection: sa.Connection, up_to: int) -> None:
        last = max(up_to, self.last_event_id(connection))
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = 'events'")
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES ('events', ?)", (last,))

    def close(self) -> None:
        self.engine.dispose()
        self._lock.release()


def _configure(synchronous: str, connection: Any, _record: object) -> None:
    for pragma in (BUSY_TIMEOUT, f"synchronous={synchronous}", *PRAGMAS):
        connection.execute(f"PRAGMA {pragma}")


def unavailable(cause: BaseException) -> sa.exc.OperationalError:
    """The one error by which callers know that the database may work again later."""
    return sa.exc.OperationalError(None, None, cause)


def is_disk_full(error: sa.exc.DBAPIError) -> bool:
    # A full disk also stops SQLite from growing its index of the log.
    names = getattr(error.orig, "sqlite_errorname", None), getattr(error.orig, "sqlstate", None)
    return not {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"}.isdisjoint(names)
