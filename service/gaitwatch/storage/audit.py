"""Who did what. An entry holds no biometric data, no subject's id or name, and no file name."""

import time
from datetime import datetime

import sqlalchemy as sa

from gaitwatch.schema.access import AuditChoices, AuditEntry
from gaitwatch.schema.fields import moment, unix_time
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import audit, subjects

LOCAL_ACTOR = "(local command)"
TICKS_PER_S = 10**6


def record(
    connection: sa.Connection, actor: str, action: str, subject_key: str | None = None, **details: object
) -> None:
    """In the transaction of the change itself, so that neither stands without the other."""
    latest = connection.scalar(sa.select(sa.func.max(audit.c.id))) or 0
    row = {"actor": actor, "action": action, "subject_key": subject_key, "details": details}
    connection.execute(audit.insert(), row | {"id": max(int(time.time() * TICKS_PER_S), latest + 1)})


class AuditLog:
    """Appends to, reads and expires the audit log."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, actor: str, action: str, *subject_keys: str, **details: object) -> None:
        """For what changes nothing else. Each subject gets an entry."""
        with self._database.write() as connection:
            for key in subject_keys or [None]:
                record(connection, actor, action, key, **details)

    def newest(
        self,
        after: int | None,
        limit: int | None,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        ref: str | None = None,
        **equal: str | None,
    ) -> list[AuditEntry]:
        """`equal` narrows by actor, action or subject_key, and `ref` by the start of that key."""
        query = sa.select(audit).filter_by(**{name: value for name, value in equal.items() if value})
        query = query.add_columns(subjects.c.id, subjects.c.name).outerjoin(
            subjects, subjects.c.key == audit.c.subject_key
        )
        if after is not None:
            query = query.where(audit.c.id < after)
        if since:
            query = query.where(audit.c.id >= int(unix_time(since) * TICKS_PER_S))
        if until:
            query = query.where(audit.c.id < int(unix_time(until) * TICKS_PER_S))
        if ref:
            query = query.where(audit.c.subject_key.startswith(ref.strip().lower(), autoescape=True))
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(audit.c.id.desc()).limit(limit)).all()
        return [
            AuditEntry(
                id=number,
                time=moment(number / TICKS_PER_S),
                actor=actor,
                action=action,
                subject_ref=key,
                subject=subject_id,
                name=name,
                details=details,
            )
            for number, actor, action, key, details, subject_id, name in rows
        ]

    def choices(self) -> AuditChoices:
        with self._database.read() as connection:
            pairs = connection.execute(sa.select(audit.c.actor, audit.c.action).distinct()).all()
        return AuditChoices(
            actors=sorted({each.actor for each in pairs}), actions=sorted({each.action for each in pairs})
        )

    def expire(self, before: float) -> None:
        with self._database.write() as connection:
            connection.execute(audit.delete().where(audit.c.id < int(max(before, 0) * TICKS_PER_S)))
