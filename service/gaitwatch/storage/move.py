"""Moves a site from one database to another. However it is cut short, only one of the two has data that is served."""

import sqlalchemy as sa

from gaitwatch.errors import ConflictError
from gaitwatch.storage import audit, facts, tables
from gaitwatch.storage.database import Database
from gaitwatch.storage.rows import copy_tables

DATA_TABLES = [table for table in tables.metadata.sorted_tables if table is not tables.facts]


def move_data(source: Database, target: Database) -> None:
    """Both have the same encryption key, and nothing else uses them. Repeating it finishes an interrupted move."""
    mark = source.fact(facts.MOVED_OUT)
    if mark is None or mark != target.fact(facts.MOVED_IN):
        _copy(source, target)
    # No later erasure would reach a copy that is left behind.
    with source.erase() as connection:
        for table in reversed(DATA_TABLES):
            connection.execute(table.delete())
    source.scrubber.scrub()


def _copy(source: Database, target: Database) -> None:
    with source.read() as old, target.write() as new:
        if _is_empty(old):
            raise ConflictError("no_data", "There is nothing to move. It may have been moved already.")
        if not _is_empty(new):
            raise ConflictError("data_exists", "The new database is in use already. Move into an empty one.")
        new.execute(tables.facts.delete())
        copy_tables(old, new)
        target.backend.skip_event_ids(new, source.backend.last_event_id(old))
        audit.record(new, audit.LOCAL_ACTOR, "data.move")
        # The old one is closed to services before the new one commits.
        with source.write() as closing:
            mark = facts.renew(closing, facts.MOVED_OUT)
        facts.write(new, facts.MOVED_OUT, None)
        facts.write(new, facts.MOVED_IN, mark)


def _is_empty(connection: sa.Connection) -> bool:
    return not any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in DATA_TABLES)
