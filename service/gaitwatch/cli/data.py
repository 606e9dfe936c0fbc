"""Commands that work on the stored data itself, with the settings of the service."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gaitwatch.cli.options import DataDir, Yes, settings
from gaitwatch.cli.output import plain
from gaitwatch.errors import InputError, OutageError

if TYPE_CHECKING:
    from gaitwatch.settings import Settings
    from gaitwatch.storage.database import Database, Use

BackupKey = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="The backup's encryption key, if it is not the present one.")
]


def backup(file: Annotated[Path, Argument(help="The file to make.")], data_dir: DataDir = None) -> None:
    """Copy everything into one file, also while the service runs."""
    from gaitwatch.storage.backup import back_up

    with _database(settings(data_dir=data_dir), "beside") as database:
        back_up(database, file)
    print(f"Saved {file}. It does NOT hold the encryption key, and cannot be restored without it.")
    print(f"Keep a copy of {database.keyring.source} somewhere else.")


def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False)],
    data_dir: DataDir = None,
    key_file: BackupKey = None,
    yes: Yes = False,
) -> None:
    """Replace the data with a backup's. What was erased, removed or paused stays so. Stop the service first."""
    from gaitwatch.storage import backup
    from gaitwatch.storage.keyring import Keyring, fits, read_key_file

    with backup.opened(file) as source:
        key = read_key_file(key_file) if key_file else Keyring(settings(data_dir=data_dir)).find()
        key = backup.check_key(source, key)
        with _database(settings(data_dir=data_dir), "alone", may_be_new=True, offered_key=key_file) as database:
            if not yes and (newer := backup.walks_not_in(source, database)):
                typer.confirm(f"{newer} enrolled walks are not in the backup, and will be lost. Go on?", abort=True)
            withheld = backup.restore(database, source, key)
            which = "the backup's key" if fits(source, database.codec) else "NOT the backup's key"
    print(f"Restored {file}. Subjects left out because they were deleted since: {withheld.subjects}.")
    if withheld.removed_cameras:
        print(f"Cameras left out because they were removed since: {plain(', '.join(withheld.removed_cameras))}.")
    if withheld.paused_cameras:
        print(f"Cameras paused because the site was not running them: {plain(', '.join(withheld.paused_cameras))}.")
    print(f"The data is encrypted under {database.keyring.source}, which is {which}.")


def move(
    data_dir: DataDir = None,
    to_sqlite: Annotated[bool, Option("--to-sqlite", help="From PostgreSQL into the data folder instead.")] = False,
) -> None:
    """Move the data folder's data into the empty database at GAITWATCH_DATABASE_URL. Stop the service first."""
    from gaitwatch.storage.move import move_data

    postgres = settings(data_dir=data_dir)
    if not postgres.database_url:
        raise InputError("bad_setting", "Set GAITWATCH_DATABASE_URL to the PostgreSQL database.")
    sqlite = postgres.model_copy(update={"database_url": None})
    old, new = (postgres, sqlite) if to_sqlite else (sqlite, postgres)
    with _database(old, "moving") as source, _database(new, "moving", may_be_new=True) as target:
        move_data(source, target)
    print(f"Moved. From now on run gaitwatch {'without' if to_sqlite else 'with'} GAITWATCH_DATABASE_URL.")
    print(f"The data is still encrypted under {target.keyring.source}. Keep that; every replica needs it.")


def rotate_key(data_dir: DataDir = None) -> None:
    """Encrypt everything under a new key. Stop the service first."""
    from gaitwatch.storage import rotation

    with _database(settings(data_dir=data_dir), "alone") as database:
        retired = rotation.rotate_key(database, os.environ.get(rotation.NEW_KEY_VARIABLE))
    if retired:
        print(f"{database.keyring.file} is a new key. The former one is {retired}; destroy it when no backup needs it.")
    else:
        print(f"Now set GAITWATCH_ENCRYPTION_KEY to {rotation.NEW_KEY_VARIABLE}. Earlier backups need the former key.")


def reset_admin_key(data_dir: DataDir = None) -> None:
    """Replace a lost admin key, also while the service runs."""
    from gaitwatch.storage.keys import KeyStore

    with _database(settings(data_dir=data_dir), "beside") as database:
        print(f"Admin key, shown only this once: {KeyStore(database).reset_first().key}")
    print("A service with GAITWATCH_ADMIN_KEY set does not accept it, and revokes it at its next start.")


@contextmanager
def _database(
    chosen: "Settings", use: "Use", may_be_new: bool = False, offered_key: Path | None = None
) -> Iterator["Database"]:
    from sqlalchemy.exc import DBAPIError

    from gaitwatch.storage.database import Database

    try:
        with closing(Database(chosen, use, may_be_new, offered_key)) as database:
            yield database
    except DBAPIError as error:
        raise OutageError("database_unavailable", f"The database failed: {error.orig}") from None
