"""Enrolments in progress. Erasing a person cancels theirs, on every replica, and keeps no record of their id."""

import hashlib
import time
import uuid
from contextlib import AbstractContextManager

import sqlalchemy as sa

from gaitwatch.errors import ConflictError
from gaitwatch.storage import preconditions
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import enrolments

ABANDONED_AFTER_S = 86400  # as by a crash


class EnrolmentStore:
    """A row for each enrolment that is being uploaded or analysed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, subject_id: str, calibration_only: bool) -> str:
        key = uuid.uuid4().hex
        now = time.time()
        row = {"key": key, "person": _digest(subject_id, calibration_only), "began_at": now}
        with self._database.write() as connection:
            connection.execute(enrolments.delete().where(enrolments.c.began_at < now - ABANDONED_AFTER_S))
            connection.execute(enrolments.insert(), row)
        return key

    def required(self, key: str) -> AbstractContextManager[None]:
        def check(connection: sa.Connection) -> None:
            if not connection.scalar(sa.select(enrolments.c.key).filter_by(key=key)):
                raise ConflictError("subject_erased", "The person was erased during this upload. Nothing was stored.")

        return preconditions.required(check)

    def end(self, key: str) -> None:
        with self._database.write() as connection:
            connection.execute(enrolments.delete().filter_by(key=key))


def cancel_enrolments(connection: sa.Connection, subject_id: str, calibration_only: bool) -> None:
    connection.execute(enrolments.delete().filter_by(person=_digest(subject_id, calibration_only)))


def _digest(subject_id: str, calibration_only: bool) -> bytes:
    """The id has not been validated yet, and may never be enrolled."""
    return hashlib.sha256(f"{calibration_only} {subject_id}".encode()).digest()
