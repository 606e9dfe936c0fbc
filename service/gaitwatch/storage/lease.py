"""A process's lease on a PostgreSQL database. It keeps rivals out, and tells a silent server from a slow query.

One connection holds an advisory lock and pings the server. When the pings go unanswered the lease runs out, and every
connection made under it is given up. The lock belongs to an open transaction, not to the session, so that it works
through PgBouncer, and so that the server drops it soon after its holder loses power.
"""

import threading
import time
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import psycopg
from psycopg.errors import ConnectionTimeout

SERVICE_LOCK = 0x6761_6975  # any number that other programs do not use
PING_EVERY_S = 1.0
LEASE_S = 6.0  # from the last ping that was answered
LOCK_KEPT_S = 10  # by the server, after the last ping; longer than the lease, so that two never overlap

Result = TypeVar("Result")


class LockTakenError(psycopg.OperationalError):
    """Another gaitwatch holds the lock."""


@dataclass
class Lease:
    """How long connections may still be used."""

    until_s: float = 0.0  # on the monotonic clock

    @property
    def has_run_out(self) -> bool:
        return time.monotonic() >= self.until_s


class LeasedConnection(psycopg.Connection[Any]):
    """libpq has no timeout for an answer, and a frozen server's kernel still answers TCP keepalives."""

    lease: Lease

    def wait(self, gen: Generator[Any, Any, Result], *args: Any, **kwargs: Any) -> Result:
        return super().wait(self._while_leased(gen), *args, **kwargs)

    def _while_leased(self, operation: Generator[Any, Any, Result]) -> Generator[Any, Any, Result]:
        """psycopg resumes an operation ten times a second, also when nothing has arrived."""
        ready = None
        while not self.lease.has_run_out:
            try:
                awaited = operation.send(ready)
            except StopIteration as finished:
                result: Result = finished.value
                return result
            ready = yield awaited
        self.pgconn.finish()
        raise ConnectionTimeout("the lease has run out, since the server is silent or was lost")


class LeaseKeeper:
    """Holds the lock, renews the lease, and opens connections under it."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self._parameters = parameters
        self._lease = Lease()
        self._holder: LeasedConnection | None = None
        self._take_lock = "SELECT true"  # a local command beside a service takes none
        self._is_silent = False
        self._renewing = threading.Lock()
        self._closing = threading.Event()
        threading.Thread(target=self._keep, name="database lease", daemon=True).start()

    def connect(self) -> LeasedConnection:
        """The last connection may have ended with the server, and the lock with it, so this renews the lease first."""
        self._fail_if_silent()
        with self._renewing:
            self._fail_if_silent()
            self._renew()
            lease = self._lease
        return self._connect_under(lease)

    def lock(self, shared: bool) -> None:
        """Outwaits a holder that has lost power. Raises `LockTakenError` if one is alive."""
        deadline_s = time.monotonic() + LOCK_KEPT_S + PING_EVERY_S
        with self._renewing:
            self._let_go()
            self._take_lock = f"SELECT pg_try_advisory_xact_lock{'_shared' if shared else ''}({SERVICE_LOCK})"
            while time.monotonic() < deadline_s:
                with suppress(LockTakenError):
                    return self._renew()
                time.sleep(PING_EVERY_S / 2)
            return self._renew()

    def close(self) -> None:
        self._closing.set()
        with self._renewing:
            with suppress(psycopg.Error):
                if self._holder:
                    self._holder.rollback()  # frees the lock before this returns, which closing alone would not
            self._let_go()

    def _keep(self) -> None:
        while not self._closing.wait(PING_EVERY_S):
            with self._renewing, suppress(psycopg.Error):  # whoever needs a connection reports the cause
                if not self._closing.is_set():
                    self._renew()

    def _fail_if_silent(self) -> None:
        """Only the keeper's own thread waits for a silent server, so that requests do not queue behind timeouts."""
        if self._is_silent:
            raise ConnectionTimeout("the server does not answer")

    def _renew(self) -> None:
        try:
            if not self._ping():
                self._acquire()
        except psycopg.Error as error:
            self._let_go()
            self._is_silent = isinstance(error, ConnectionTimeout)
            raise
        self._is_silent = False

    def _ping(self) -> bool:
        """False if the lock must be taken anew."""
        sent_s = time.monotonic()
        if self._holder is None or self._lease.has_run_out:
            return False
        try:
            self._holder.execute("SELECT")
        except ConnectionTimeout:
            raise
        except psycopg.Error:
            return False
        self._lease.until_s = sent_s + LEASE_S
        return True

    def _acquire(self) -> None:
        self._let_go()
        self._lease = Lease()
        self._holder = self._connect_under(self._lease)
        self._lease.until_s = time.monotonic() + LEASE_S
        # READ COMMITTED holds no snapshot between pings, so VACUUM is not held back.
        self._holder.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
        self._holder.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_KEPT_S}s'")
        if self._holder.execute(self._take_lock).fetchone() != (True,):
            raise LockTakenError("another gaitwatch is using this database")

    def _let_go(self) -> None:
        self._lease.until_s = 0.0
        if self._holder:
            self._holder.close()
        self._holder = None

    def _connect_under(self, lease: Lease) -> LeasedConnection:
        # PgBouncer may run each statement on another server connection, where a prepared one is unknown.
        connection = LeasedConnection.connect(**self._parameters, autocommit=True, prepare_threshold=None)
        connection.lease = lease
        return connection
