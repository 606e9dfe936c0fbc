"""Replaces the encryption key. Whenever it is cut short, one of the two keys opens everything."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag

from gaitwatch.errors import InputError
from gaitwatch.storage import audit
from gaitwatch.storage.backends import Sqlite
from gaitwatch.storage.codec import Codec
from gaitwatch.storage.database import Database
from gaitwatch.storage.keyring import KEY_FORM, mark_key, parse_key
from gaitwatch.storage.rebuilding import rebuilt
from gaitwatch.storage.rows import pages, resealed, sealed_columns
from gaitwatch.storage.tables import metadata

NEW_KEY_VARIABLE = "GAITWATCH_NEW_ENCRYPTION_KEY"


def rotate_key(database: Database, new_text: str | None) -> Path | None:
    """`new_text` is for a key that comes from a variable. Returns where a former key file is kept."""
    keyring = database.keyring
    if bool(keyring.text) != bool(new_text):
        message = f"Set {NEW_KEY_VARIABLE} if, and only if, the present key comes from a variable. {KEY_FORM}"
        raise InputError("bad_setting", message)
    new = parse_key(new_text, NEW_KEY_VARIABLE) if new_text else keyring.prepare_next()
    try:
        with _resealing(database, new) as connection:
            mark_key(connection, new)
            audit.record(connection, audit.LOCAL_ACTOR, "encryption_key.rotate")
    except InvalidTag:
        raise InputError("damaged_data", "An encrypted value is damaged. Nothing was changed.") from None
    database.codec = new
    retired = None if new_text else keyring.adopt_next()
    database.scrubber.scrub()
    return retired


@contextmanager
def _resealing(database: Database, new: Codec) -> Iterator[sa.Connection]:
    """A transaction in which every sealed value is already under the new key."""
    if isinstance(database.backend, Sqlite):
        with rebuilt(database, database.backend) as rebuild:
            rebuild.copy(rebuild.former, metadata.sorted_tables, database.codec, new)
            yield rebuild.target
        return
    with database.erase() as connection:
        for table in filter(sealed_columns, metadata.sorted_tables):
            (key,) = table.primary_key
            update = table.update().where(key == sa.bindparam("row"))
            for page in pages(connection, table):
                changes = [resealed(table, row, database.codec, new) | {"row": row[key.name]} for row in page]
                connection.execute(update, changes)
        yield connection
