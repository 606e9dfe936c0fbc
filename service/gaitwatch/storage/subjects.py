"""Enrolled people and their walks."""

import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from gaitwatch.errors import NotFoundError
from gaitwatch.gait import archive
from gaitwatch.gait.observation import Observation
from gaitwatch.gait.signature import Signature, model_version
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import subjects, walks


@dataclass(frozen=True)
class Subject:
    key: str
    id: str
    calibration_only: bool
    name: str | None
    created_at: float


class SubjectStore:
    def __init__(self, database: Database) -> None:
        self._database, self._codec = database, database.codec

    def all(self) -> list[Subject]:
        return self._select(sa.select(subjects))

    def page(self, calibration_only: bool, after: str, limit: int) -> list[Subject]:
        query = sa.select(subjects).where(subjects.c.calibration_only == calibration_only, subjects.c.id > after)
        return self._select(query.order_by(subjects.c.id).limit(limit))

    def find(self, subject_id: str, calibration_only: bool = False) -> Subject | None:
        found = self._select(sa.select(subjects).filter_by(id=subject_id, calibration_only=calibration_only))
        return found[0] if found else None

    def get(self, subject_id: str, calibration_only: bool = False) -> Subject:
        if subject := self.find(subject_id, calibration_only):
            return subject
        raise NotFoundError("subject_not_found", f"Nobody is enrolled as {subject_id!r}.")

    def add_walks(
        self, subject_id: str, calibration_only: bool, observed: Sequence[Observation]
    ) -> tuple[Subject, list[Observation]]:
        """Creates the subject if new. Returns the walks that were not stored already."""
        known = self.find(subject_id, calibration_only)
        subject = known or Subject(uuid.uuid4().hex, subject_id, calibration_only, None, time.time())
        added = []
        with self._database.write() as connection:
            if not known:
                connection.execute(subjects.insert().values(vars(subject)))
            digests = set(connection.scalars(sa.select(walks.c.digest).filter_by(subject_key=subject.key)))
            for walk in observed:
                if walk.outlines and walk.outlines.digest not in digests:
                    digests.add(walk.outlines.digest)
                    key = uuid.uuid4().hex
                    row = {"key": key, "subject_key": subject.key, "digest": walk.outlines.digest}
                    outlines = self._codec.seal(walk.outlines.archive, f"outlines {key}")
                    signed = self._signed(key, walk.signature)
                    connection.execute(
                        walks.insert().values(**row, **signed, created_at=time.time(), outlines=outlines)
                    )
                    added.append(walk)
        return subject, added

    def rename(self, subject: Subject, name: str | None) -> None:
        with self._database.write() as connection:
            connection.execute(subjects.update().filter_by(key=subject.key).values(name=name))

    def delete(self, subject: Subject) -> None:
        with self._database.write() as connection:
            connection.execute(subjects.delete().filter_by(key=subject.key))
        self._database.purge_log()

    def signatures(self) -> Iterator[tuple[str, Signature]]:
        """Each walk's subject key and signature, oldest first."""
        query = sa.select(walks.c.key, walks.c.subject_key, walks.c.signature).order_by(walks.c.created_at)
        with self._database.read() as connection:
            for key, subject_key, sealed in connection.execute(query):
                yield subject_key, Signature.from_bytes(self._codec.open(sealed, f"signature {key}"))

    def refresh_signatures(self) -> int:
        """Recompute, from the stored outlines, each signature that another population model made."""
        with self._database.read() as connection:
            stale = connection.scalars(sa.select(walks.c.key).where(walks.c.model != model_version())).all()
        for key in stale:
            with self._database.write() as connection:
                sealed = connection.execute(sa.select(walks.c.outlines).filter_by(key=key)).scalar_one()
                signature = Signature.of(archive.unpack(self._codec.open(sealed, f"outlines {key}")))
                connection.execute(walks.update().filter_by(key=key).values(self._signed(key, signature)))
        return len(stale)

    def _signed(self, key: str, signature: Signature) -> dict[str, object]:
        return {"model": model_version(), "signature": self._codec.seal(signature.to_bytes(), f"signature {key}")}

    def _select(self, query: sa.Executable) -> list[Subject]:
        with self._database.read() as connection:
            return [Subject(*row) for row in connection.execute(query)]
