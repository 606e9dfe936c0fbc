"""Backups. One is a SQLite file, whichever database it came from, with everything sealed as it was."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import sqlalchemy as sa
from cryptography.exceptions import InvalidTag

from gaitwatch.errors import ConflictError, InputError
from gaitwatch.storage import audit, facts, tables
from gaitwatch.storage.backends import MAPPED, Sqlite
from gaitwatch.storage.codec import Codec
from gaitwatch.storage.database import Database
from gaitwatch.storage.formats import migrate, stored_format
from gaitwatch.storage.kept_walks import is_waiting
from gaitwatch.storage.keyring import fits
from gaitwatch.storage.rebuilding import rebuilt
from gaitwatch.storage.rows import copy_tables, pages, resealed, sealed_columns
from gaitwatch.storage.withdrawals import Withheld, withhold

# What a source has learned is soon learned again, and a backup would outlive its erasure.
TRANSIENT = (tables.captures, tables.captured_walks, tables.enrolments, tables.changes, tables.sources)
# Parents come before their children.
REPLACED = (
    tables.subjects,
    tables.walks,
    tables.cameras,
    tables.events,
    tables.previews,
    tables.kept_walks,
    tables.webhooks,
    tables.outbox,
)
# These record what a restore must not undo. Each with the column that must not clash.
MERGED = {tables.erased: "key", tables.api_keys: "name", tables.audit: "id"}


def back_up(database: Database, file: Path) -> None:
    """Sees the database at one moment, while the service goes on writing."""
    if file.exists():
        raise ConflictError("backup_exists", f"{file} exists already. Choose another name.")
    with TemporaryDirectory(dir=file.parent, prefix=".gaitwatch-") as folder:
        unfinished = Path(folder) / "backup"
        unfinished.touch(mode=0o600)
        if is_sqlite := isinstance(database.backend, Sqlite):
            with database.read() as source:  # many times quicker than row by row
                source.exec_driver_sql("VACUUM INTO ?", (str(unfinished),))
        with closing(Sqlite(unfinished)) as copy, copy.engine.connect() as target:
            target.exec_driver_sql("PRAGMA journal_mode=OFF")
            target.exec_driver_sql("BEGIN")
            if not is_sqlite:
                _copy_rows(database, copy, target)
            for table in TRANSIENT:
                target.execute(table.delete())
            had_passers_by = _leave_out_passers_by(target)
            target.commit()
            if had_passers_by:
                target.exec_driver_sql("VACUUM")  # deleting among rows that stay can leave bytes behind
        with database.write() as connection:
            audit.record(connection, audit.LOCAL_ACTOR, "backup.make")
        unfinished.replace(file)


def restore(database: Database, source: sa.Connection, key: Codec) -> Withheld:
    """Replaces the site's data with an opened backup's, except for what the site has withdrawn since."""
    try:
        with _replaced(database, source, key) as (target, withheld):
            for table, unique in MERGED.items():
                _merge(source, target, table, unique)
            revoked = tables.api_keys.c.hash.in_(sa.select(tables.erased.c.key))
            target.execute(tables.api_keys.delete().where(revoked))
            if facts.read(source, facts.PAUSED):
                facts.write(target, facts.PAUSED, b"yes")
            site_id = facts.read(target, facts.SITE_ID) or facts.read(source, facts.SITE_ID)
            facts.write(target, facts.SITE_ID, site_id)
            database.backend.skip_event_ids(target, Sqlite.last_event_id(source))
            audit.record(target, audit.LOCAL_ACTOR, "backup.restore")
    except (InvalidTag, msgspec.DecodeError):
        raise InputError("not_a_backup", "The backup is damaged. Nothing was changed.") from None
    return withheld


@contextmanager
def opened(file: Path) -> Iterator[sa.Connection]:
    """A private copy of a backup, in the present format."""
    with TemporaryDirectory(prefix="gaitwatch-") as folder:
        copy = Sqlite(Path(shutil.copyfile(file, Path(folder) / "backup")), is_scratch=True)
        with closing(copy):
            try:
                with copy.engine.connect() as connection:
                    is_sound = _is_sound(connection)
            except sa.exc.DatabaseError:
                is_sound = False
            if not is_sound:
                raise InputError("not_a_backup", f"{file} is not a gaitwatch backup, or is damaged.")
            with copy.engine.connect() as connection:
                migrate(connection)
                yield connection


def check_key(source: sa.Connection, key: Codec | None) -> Codec:
    if key is None or not fits(source, key):
        message = "The backup needs the encryption key that it was made under. Name its file with --key-file."
        raise InputError("wrong_encryption_key", message)
    return key


def walks_not_in(source: sa.Connection, database: Database) -> int:
    """How many enrolled walks a restore would lose."""
    keys = sa.select(tables.walks.c.key)
    with database.read() as target:
        return len(set(target.scalars(keys)) - set(source.scalars(keys)))


def _is_sound(backup: sa.Connection) -> bool:
    """Its indexes and references are checked too, since a restore to SQLite copies them as they are."""
    backup.exec_driver_sql(f"PRAGMA {MAPPED}")
    return (
        backup.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        and backup.exec_driver_sql("PRAGMA foreign_key_check").first() is None
        and stored_format(backup) is not None
    )


@contextmanager
def _replaced(database: Database, source: sa.Connection, key: Codec) -> Iterator[tuple[sa.Connection, Withheld]]:
    """A transaction in which the REPLACED tables are already the backup's, and the TRANSIENT ones empty."""
    if isinstance(database.backend, Sqlite):
        with rebuilt(database, database.backend) as rebuild:
            withheld = withhold(source, key, rebuild.former, database.codec)
            staying = [table for table in tables.metadata.sorted_tables if table not in (*TRANSIENT, *REPLACED)]
            rebuild.copy(rebuild.former, staying, database.codec, database.codec)
            rebuild.copy(source, REPLACED, key, database.codec)
            yield rebuild.target, withheld
        return
    with database.erase() as target:
        withheld = withhold(source, key, target, database.codec)
        for table in reversed((*TRANSIENT, *REPLACED)):
            target.execute(table.delete())
        for table in REPLACED:
            for page in pages(source, table):
                for row in page if sealed_columns(table) else ():
                    row.update(resealed(table, row, key, database.codec))
                target.execute(table.insert(), page)
        yield target, withheld


def _copy_rows(database: Database, copy: Sqlite, target: sa.Connection) -> None:
    migrate(target)
    with database.snapshot() as source:
        copy_tables(source, target)
        copy.skip_event_ids(target, database.backend.last_event_id(source))


def _leave_out_passers_by(copy: sa.Connection) -> bool:
    """Unnamed walks are kept for hours, and a backup would outlive that. Returns whether there were any."""
    kept = tables.kept_walks
    is_match = sa.exists().where(tables.events.c.id == kept.c.event_id, tables.events.c.subject_key.is_not(None))
    return copy.execute(kept.delete().where(~is_match | ~is_waiting())).rowcount > 0


def _merge(source: sa.Connection, target: sa.Connection, table: sa.Table, unique: str) -> None:
    column = table.c[unique]
    for page in pages(source, table):
        present = set(target.scalars(sa.select(column).where(column.in_([row[unique] for row in page]))))
        if missing := [row for row in page if row[unique] not in present]:
            target.execute(table.insert(), missing)
