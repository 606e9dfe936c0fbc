"""Commands that work on the stored data itself, with the settings of the service."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gaitwatch.cli.options import DataDir, Yes, settings
from gaitwatch.errors import InputError

if TYPE_CHECKING:
    from gaitwatch.storage.database import Database, Use

BackupKey = Annotated[
    Path | None, Option(exists=True, dir_okay=False, help="The backup's encryption key, if it is not the present one.")
]


def backup(file: Annotated[Path, Argument(help="The file to make.")], data_dir: DataDir = None) -> None:
    """Copy everything into one file, also while the service runs."""
    from gaitwatch.storage.backup import back_up

    with _database(data_dir, "beside") as database:
        back_up(database, file)
    print(f"Saved {file}. It does NOT hold the encryption key, and cannot be restored without it.")
    print(f"Keep a copy of {database.keyring.source} somewhere else.")


def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False)],
    data_dir: DataDir = None,
    key_file: BackupKey = None,
    yes: Yes = False,
) -> None:
    """Replace the data with a backup's. Deleted subjects and revoked keys stay gone. Stop the service first."""
    from gaitwatch.storage import backup
    from gaitwatch.storage.keyring import Keyring, read_key_file

    with backup.opened(file) as source:
        key = read_key_file(key_file) if key_file else Keyring(settings(data_dir=data_dir)).find()
        key = backup.check_key(source, key)
        with _database(data_dir, "alone", may_be_new=True) as database:
            if not yes and (newer := backup.walks_not_in(source, database)):
                typer.confirm(f"{newer} enrolled walks are not in the backup, and will be lost. Go on?", abort=True)
            left_out = backup.restore(database, source, key)
    print(f"Restored {file}. Subjects left out because they were deleted since: {left_out}.")


def rotate_key(data_dir: DataDir = None) -> None:
    """Encrypt everything under a new key. Stop the service first."""
    from gaitwatch.storage import rotation

    with _database(data_dir, "alone") as database:
        retired = rotation.rotate_key(database, os.environ.get(rotation.NEW_KEY_VARIABLE))
    if retired:
        print(f"{database.keyring.file} is a new key. The former one is {retired}; destroy it when no backup needs it.")
    else:
        print(f"Now set GAITWATCH_ENCRYPTION_KEY to {rotation.NEW_KEY_VARIABLE}. Earlier backups need the former key.")


def reset_admin_key(data_dir: DataDir = None) -> None:
    """Replace a lost admin key, also while the service runs."""
    from gaitwatch.storage.keys import KeyStore

    with _database(data_dir, "beside") as database:
        print(f"Admin key, shown only this once: {KeyStore(database).reset_first().key}")
    print("If the service has GAITWATCH_ADMIN_KEY set, that key counts in its place.")


@contextmanager
def _database(data_dir: Path | None, use: "Use", may_be_new: bool = False) -> Iterator["Database"]:
    from sqlalchemy.exc import DBAPIError

    from gaitwatch.storage.database import Database

    try:
        with closing(Database(settings(data_dir=data_dir), use, may_be_new)) as database:
            yield database
    except DBAPIError as error:
        raise InputError("database_unavailable", f"The database failed: {error.orig}") from None
