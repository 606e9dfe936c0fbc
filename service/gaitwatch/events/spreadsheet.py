"""Events as CSV."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO

from gaitwatch.schema.events import Event

COLUMNS = ("id", "time", "camera", "decision", "subject", "name", "score", "threshold", "far", "reason", "review")
FORMULA_STARTS = ("=", "+", "-", "@")
BYTE_ORDER_MARK = "\ufeff"  # Excel reads UTF-8 only with it


def csv_chunks(pages: Iterable[list[Event]]) -> Iterator[str]:
    yield BYTE_ORDER_MARK + _lines([COLUMNS])
    for page in pages:
        rows = (event.model_dump(mode="json", include=set(COLUMNS)) for event in page)
        yield _lines([_as_text(row[column]) for column in COLUMNS] for row in rows)


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
