"""Whole tables, a page at a time, for backups, moves and key rotation."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from gaitwatch.storage.codec import Codec
from gaitwatch.storage.tables import metadata, place

SEALED_PAGE = 200
PLAIN_PAGE = 5000

Row = dict[str, Any]


def sealed_columns(table: sa.Table) -> list[sa.Column[Any]]:
    return [column for column in table.columns if "sealed_as" in column.info]


def pages(connection: sa.Connection, table: sa.Table) -> Iterator[list[Row]]:
    key = list(table.primary_key)
    names = table.columns.keys()
    first = sa.select(table).order_by(*key).limit(SEALED_PAGE if sealed_columns(table) else PLAIN_PAGE)
    query = first
    while page := [dict(zip(names, row, strict=True)) for row in connection.execute(query)]:
        query = first.where(sa.tuple_(*key) > tuple(page[-1][column.name] for column in key))
        yield page


def copy_tables(source: sa.Connection, target: sa.Connection) -> None:
    """Into an empty database."""
    for table in metadata.sorted_tables:
        for page in pages(source, table):
            target.execute(table.insert(), page)


def resealed(table: sa.Table, row: Row, old: Codec, new: Codec) -> Row:
    """The row's sealed values, under another key."""
    places = {each.name: place(each, row[table.primary_key.columns[0].name]) for each in sealed_columns(table)}
    return {name: old.reseal(row[name], bound_to, new) for name, bound_to in places.items()}
