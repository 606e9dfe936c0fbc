"""What each source has learned from its passers-by."""

import time
from collections.abc import Mapping

import sqlalchemy as sa

from gaitwatch.embedding.population import population_model
from gaitwatch.recognition.source_statistics import SourceStatistics
from gaitwatch.storage import audit, facts
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import audit as audit_log
from gaitwatch.storage.tables import sources

ERASE = "source.erase"


class SourceStore:
    """Reads and writes each source's statistics."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def erased_since(self, revision: int) -> tuple[int, list[str]]:
        """The present revision, and the names."""
        later = sa.select(audit_log.c.id, audit_log.c.details).where(audit_log.c.id > revision)
        with self._database.snapshot() as connection:
            present = _revision(connection)
            entries = connection.execute(later.filter_by(action=ERASE)).all() if present != revision else []
        return present, [details["source"] for _, details in entries]

    def load(self) -> tuple[int, dict[str, SourceStatistics]]:
        """The revision, and the sums that the present population model made."""
        current = sa.select(sources.c.name, sources.c.sums).filter_by(model=population_model().version)
        with self._database.snapshot() as connection:
            revision = _revision(connection)
            rows = connection.execute(current).all()
        opened = ((name, self._database.unseal(sources.c.sums, name, sealed)) for name, sealed in rows)
        return revision, {name: SourceStatistics.from_bytes(sums) for name, sums in opened}

    def save(self, learned: Mapping[str, SourceStatistics], revision: int) -> None:
        """Nothing is saved if a source has been erased since `revision`, so that no replica brings it back."""
        with self._database.write() as connection:
            if _revision(connection) != revision:
                return
            connection.execute(sources.delete().where(sources.c.name.in_(learned)))
            for name, source_stats in learned.items():
                sums = self._database.seal(sources.c.sums, name, source_stats.to_bytes())
                row = {"name": name, "model": population_model().version, "updated_at": time.time(), "sums": sums}
                connection.execute(sources.insert(), row)

    def erase(self, name: str, actor: str) -> None:
        with self._database.read() as connection:
            is_stored = connection.scalar(sa.select(sources.c.name).filter_by(name=name))
        # Earlier versions of the row may linger in the files, and only a full scrub finds those.
        with self._database.erase() if is_stored else self._database.write() as connection:
            connection.execute(sources.delete().filter_by(name=name))
            audit.record(connection, actor, ERASE, source=name)
            entry = connection.scalar(sa.select(sa.func.max(audit_log.c.id)))
            facts.write(connection, facts.SOURCES_REVISION, str(entry).encode())

    def unused_since(self, time_s: float) -> list[str]:
        with self._database.read() as connection:
            return list(connection.scalars(sa.select(sources.c.name).where(sources.c.updated_at < time_s)))


def _revision(connection: sa.Connection) -> int:
    return int(facts.read(connection, facts.SOURCES_REVISION) or 0)
