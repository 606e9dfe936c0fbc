"""Events as CSV."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import StringIO

import msgspec

from gaitwatch.schema.walks import Identity
from gaitwatch.storage.candidates import CandidateKey
from gaitwatch.storage.events import StoredEvent

COLUMNS = ("id", "time", "camera", "decision", "subject", "name", "score", "threshold", "far", "reason", "review")
FORMULA_STARTS = ("=", "+", "-", "@")
BYTE_ORDER_MARK = "\ufeff"  # Excel reads UTF-8 only with it


class Brief(msgspec.Struct):
    """Reading only these of an event's fields is far quicker than reading it whole."""

    time: str
    camera: str
    decision: str
    subject: str | None
    score: float | None
    threshold: float | None
    far: float
    reason: str | None
    candidates: list[CandidateKey]


def csv_chunks(
    pages: Iterable[Sequence[StoredEvent]], identities: Callable[[], Mapping[str, Identity]]
) -> Iterator[str]:
    yield BYTE_ORDER_MARK + _lines([COLUMNS])
    for page in pages:
        yield _lines(_rows(page, identities()))


def _rows(page: Sequence[StoredEvent], people: Mapping[str, Identity]) -> Iterator[Sequence[object]]:
    decode = msgspec.json.Decoder(Brief).decode
    for number, review, text in page:
        event = decode(text)
        who = people.get(event.subject) if event.subject else (None, None)
        if who:  # or they have just been deleted
            is_erased = event.candidates and event.candidates[0].subject not in people
            scores = (None if is_erased else event.score, event.threshold, event.far, event.reason, review)
            yield number, event.time, _as_text(event.camera), event.decision, *map(_as_text, who), *scores


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


def _as_text(cell: str | None) -> str | None:
    return f"'{cell}" if cell and cell.lstrip().startswith(FORMULA_STARTS) else cell
