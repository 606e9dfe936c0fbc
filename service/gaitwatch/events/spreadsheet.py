"""Events as CSV."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import StringIO

from gaitwatch.schema.walks import Identity
from gaitwatch.storage.event_format import EventRow, read_summary

COLUMNS = ("id", "time", "camera", "decision", "subject", "name", "score", "threshold", "far", "reason", "review")
FORMULA_STARTS = ("=", "+", "-", "@")
BYTE_ORDER_MARK = "\ufeff"  # Excel reads UTF-8 only with it


def csv_chunks(pages: Iterable[Sequence[EventRow]], identities: Callable[[], Mapping[str, Identity]]) -> Iterator[str]:
    yield BYTE_ORDER_MARK + _lines([COLUMNS])
    for page in pages:
        yield _lines(_rows(page, identities()))


def _rows(page: Sequence[EventRow], people: Mapping[str, Identity]) -> Iterator[Sequence[object]]:
    for number, review, text in page:
        event = read_summary(text)
        if event.subject and event.subject not in people:  # they have just been deleted
            continue
        subject, name = people[event.subject] if event.subject else (None, None)
        is_first_candidate_erased = event.candidates and event.candidates[0].subject not in people
        score = None if is_first_candidate_erased else event.score
        who = (_as_text(subject), _as_text(name))
        figures = (score, event.threshold, event.far)
        yield number, event.time, _as_text(event.camera), event.decision, *who, *figures, event.reason, review


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


def _as_text(cell: str | None) -> str | None:
    return f"'{cell}" if cell and cell.lstrip().startswith(FORMULA_STARTS) else cell
