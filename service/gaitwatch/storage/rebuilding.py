"""Replaces a SQLite file with a new one, for a restore or a key rotation.

That writes the data once, where a transaction and the scrub after it write it five times.
And nothing of the old file is left in the new one.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag

from gaitwatch.errors import ConflictError
from gaitwatch.storage import facts
from gaitwatch.storage.backends import MAPPED, Sqlite
from gaitwatch.storage.codec import Codec
from gaitwatch.storage.database import Database
from gaitwatch.storage.formats import migrate
from gaitwatch.storage.rows import sealed_columns
from gaitwatch.storage.tables import place


class Rebuild(NamedTuple):
    """The site's file, which is locked and only read, and the one that is to replace it."""

    former: sa.Connection
    target: sa.Connection

    def copy(self, source: sa.Connection, tables: Iterable[sa.Table], old: Codec, new: Codec) -> None:
        """Fills these empty tables from another SQLite file. Raises `InvalidTag` if a sealed value is damaged."""
        schema = f"source_{len(self.target.exec_driver_sql('PRAGMA database_list').all())}"
        self.target.exec_driver_sql(f"ATTACH ? AS {schema}", (source.engine.url.database,))
        self.target.exec_driver_sql(f"PRAGMA {schema}.{MAPPED}")
        for table in tables:
            if sealed_columns(table):
                self._copy_resealed(schema, table, old, new)
            else:  # in this form alone, SQLite copies rows and index entries without decoding them
                self.target.exec_driver_sql(f"INSERT INTO main.{table.name} SELECT * FROM {schema}.{table.name}")

    def _copy_resealed(self, schema: str, table: sa.Table, old: Codec, new: Codec) -> None:
        def reseal(column: str, primary_key: object, sealed: bytes) -> bytes | None:
            with suppress(InvalidTag):
                return old.reseal(sealed, place(table.c[column], primary_key), new)
            return None  # which the column refuses; SQLite would not pass an exception on

        driver: Any = self.target.connection.driver_connection
        driver.create_function("reseal", 3, reseal)
        (key,) = table.primary_key
        sealed = {each.name: f"reseal('{each.name}', {key.name}, {each.name})" for each in sealed_columns(table)}
        names = table.columns.keys()
        values = ", ".join(sealed.get(name, name) for name in names)
        statement = f"INSERT INTO main.{table.name} ({', '.join(names)}) SELECT {values} FROM {schema}.{table.name}"
        try:
            self.target.exec_driver_sql(statement)
        except sa.exc.IntegrityError:
            raise InvalidTag from None


@contextmanager
def rebuilt(database: Database, backend: Sqlite) -> Iterator[Rebuild]:
    """The target starts empty, and takes the file's place in one step if the block ends well."""
    backend.engine.dispose()
    try:
        with backend.engine.connect() as former:
            _lock_out_others(former)
            with closing(Sqlite(backend.unfinished)) as new, new.engine.connect() as target:
                for pragma in ("journal_mode=OFF", "foreign_keys=OFF"):
                    target.exec_driver_sql(f"PRAGMA {pragma}")
                target.exec_driver_sql("BEGIN")
                migrate(target)
                yield Rebuild(former, target)
                facts.write(target, facts.UNSCRUBBED, None)
                new.skip_event_ids(target, backend.last_event_id(former))
                target.commit()
                target.exec_driver_sql("PRAGMA main.journal_mode=WAL")
            backend.check_durable()
            if os.name == "nt":  # which replaces no open file, and so keeps others out by itself
                former.invalidate()
            _replace(backend.file.resolve(), backend.unfinished)
            backend.note_replaced()
    finally:
        backend.engine.dispose()
        backend.remove_unfinished()
        database.scrubber.close()


def _lock_out_others(connection: sa.Connection) -> None:
    """SQLite finds a file's log by name, so the old file must have none. Only its sole user can switch the log off."""
    with suppress(sa.exc.OperationalError):
        connection.exec_driver_sql("PRAGMA journal_mode=DELETE")
    connection.exec_driver_sql(Sqlite.begin_writing)
    if connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "delete":
        raise ConflictError("data_in_use", "Another program has the database open, perhaps a backup. Let it finish.")


def _replace(file: Path, new: Path) -> None:
    shutil.copymode(file, new)
    if os.name == "nt":
        new.replace(file)
        return
    with suppress(PermissionError):
        os.chown(new, file.stat().st_uid, file.stat().st_gid)
    new.replace(file)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)  # before a new key takes the place of the one that opens the old file
    finally:
        os.close(folder)
