"""Keeps analysed walks between searches, in an SQLite file whose every record is encrypted."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from cryptography.exceptions import InvalidTag
from typer import get_app_dir

from gaitwatch.embedding.population import RECIPE
from gaitwatch.errors import InputError
from gaitwatch.runtime import wire
from gaitwatch.runtime.files import owner_only
from gaitwatch.runtime.networks import FOLDER
from gaitwatch.storage.codec import Codec, new_key_text

APPLICATION_ID = int.from_bytes(b"GWix")
FORMAT = 1  # raise it when a record's fields change
PLACE = "search index"
MADE_BY = "made by"
LOCK_TIMEOUT_S = 30

Value = TypeVar("Value")


@cache
def versions() -> dict[str, str]:
    """All that decides which walks a recording gives, and their signatures."""
    models = {file.name: hashlib.sha256(file.read_bytes()).hexdigest()[:16] for file in sorted(FOLDER.glob("*.onnx"))}
    return {"gaitwatch": version("gaitwatch"), "signature recipe": str(RECIPE), **models}


def default_key_file() -> Path:
    """With the user's settings, so that a copy of the index's folder does not hold its key."""
    return Path(get_app_dir("gaitwatch")) / "search.key"


class Index:
    """Named records in memory alone, for a search that is to leave nothing behind."""

    was_outdated = False  # whether another version's walks were discarded

    def __init__(self) -> None:
        self._records: dict[str, bytes] = {}

    def names(self, prefix: str) -> list[str]:
        return [name for name in self._records if name.startswith(prefix)]

    def get(self, name: str, kind: type[Value]) -> Value | None:
        return wire.unpack(self._records[name], kind) if name in self._records else None

    def put(self, name: str, value: object) -> None:
        self._records[name] = wire.pack(value)

    def delete(self, name: str) -> None:
        del self._records[name]


class StoredIndex(Index):
    """Also writes each record to disk at once. The names are sealed with the values."""

    def __init__(self, connection: sqlite3.Connection, codec: Codec) -> None:
        super().__init__()
        self._connection = connection
        self._codec = codec
        self._rows: dict[str, list[int]] = {}  # several, if two searches wrote the same record at once
        for row, sealed in connection.execute("SELECT id, sealed FROM records ORDER BY id"):
            name, value = wire.unpack(codec.open(sealed, PLACE), tuple[str, bytes])
            self._records[name] = value
            self._rows.setdefault(name, []).append(row)
        if self.get(MADE_BY, dict[str, str]) != versions():
            self.was_outdated = bool(self._records)
            connection.execute("DELETE FROM records")
            self._records.clear()
            self._rows.clear()
            self.put(MADE_BY, versions())

    def put(self, name: str, value: object) -> None:
        if name in self._records:
            self.delete(name)
        super().put(name, value)
        sealed = self._codec.seal(wire.pack((name, self._records[name])), PLACE)
        row = self._connection.execute("INSERT INTO records (sealed) VALUES (?)", (sealed,)).lastrowid
        self._rows[name] = [row or 0]

    def delete(self, name: str) -> None:
        super().delete(name)
        self._connection.executemany("DELETE FROM records WHERE id = ?", ((row,) for row in self._rows.pop(name)))


@contextmanager
def open_index(path: Path | None, key_file: Path | None = None) -> Iterator[Index]:
    """Creates the file if it is missing or empty. Any other file that is no index is left untouched."""
    if path is None:
        yield Index()
        return
    key_file = key_file or default_key_file()
    with open(path, "ab", opener=owner_only) as file:
        is_new = file.tell() == 0
    try:
        with closing(sqlite3.connect(path.resolve(), timeout=LOCK_TIMEOUT_S, isolation_level=None)) as connection:
            if is_new:
                _create_key(key_file)
                path.chmod(0o600)
                _create_tables(connection)
            _check_format(connection, path)
            connection.execute("PRAGMA secure_delete = ON")
            yield StoredIndex(connection, _read_key(key_file))
    except InvalidTag:
        message = f"{key_file} is not the key of {path}, or the index is damaged. Give its key, or delete the index."
        raise InputError("wrong_index_key", message) from None
    except sqlite3.DatabaseError as error:
        raise InputError("bad_index", f"{path} cannot be used as a search index: {error}.") from None


def _create_tables(connection: sqlite3.Connection) -> None:
    connection.executescript(
        f"""BEGIN IMMEDIATE;
        PRAGMA application_id = {APPLICATION_ID};
        PRAGMA user_version = {FORMAT};
        CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY AUTOINCREMENT, sealed BLOB NOT NULL);
        COMMIT;"""
    )


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise InputError("bad_index", f"{path} is not a search index. Name another file.")
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found != FORMAT:
        raise InputError("bad_index", f"{path} has format {found}, and this version reads {FORMAT}. Name a new file.")


def _create_key(key_file: Path) -> None:
    key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError), open(key_file, "x", opener=owner_only) as file:
        file.write(new_key_text() + "\n")
        file.flush()
        os.fsync(file.fileno())


def _read_key(key_file: Path) -> Codec:
    try:
        return Codec.from_text(key_file.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, ValueError):
        message = f"{key_file} is missing or holds no key. Give the index's key with --index-key, or delete the index."
        raise InputError("wrong_index_key", message) from None
