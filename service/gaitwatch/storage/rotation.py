"""Replaces the encryption key. Whenever it is cut short, one of the two keys opens everything."""

from pathlib import Path

from gaitwatch.errors import InputError
from gaitwatch.storage import audit
from gaitwatch.storage.database import Database
from gaitwatch.storage.keyring import KEY_FORM, mark_key, parse_key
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
    with database.erase() as connection:
        for table in filter(sealed_columns, metadata.sorted_tables):
            (key,) = table.primary_key
            for page in pages(connection, table):
                for row in page:
                    values = resealed(table, row, database.codec, new)
                    connection.execute(table.update().where(key == row[key.name]), values)
        mark_key(connection, new)
        audit.record(connection, audit.LOCAL_ACTOR, "encryption_key.rotate")
    database.codec = new
    retired = None if new_text else keyring.adopt_next()
    database.scrubber.scrub()
    return retired
