"""Connections to PostgreSQL."""

import psycopg
import sqlalchemy as sa

from gaitwatch.errors import ConflictError
from gaitwatch.storage.backends import OPTIONS, unavailable
from gaitwatch.storage.lease import LeaseKeeper, LockTakenError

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


def _as_outage(context: sa.engine.ExceptionContext) -> Exception | None:
    """psycopg counts a lost session and a read-only server as internal errors, which nobody would try again."""
    error = context.original_exception
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True  # after a failover, a new connection may reach the new primary
    if isinstance(error, psycopg.Error) and context.is_disconnect and not context.is_pre_ping:
        return unavailable(error)
    return None
