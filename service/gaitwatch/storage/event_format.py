"""An event as it is stored. The API's `Event` may change freely; a change here needs a default or a migration."""

from collections.abc import Iterable
from typing import Any

import msgspec
import sqlalchemy as sa

from gaitwatch.schema.events import Event

EventRow = sa.Row[int, str | None, str]  # the id, the review, and an `EventDocument` as JSON


class StoredCandidate(msgspec.Struct, gc=False):
    """One candidate, by the subject's key."""

    subject: str
    score: float
    stranger_chance: float | None = None


class EventSummary(msgspec.Struct, gc=False):
    """The fields that exports and sweeps need. Reading only these is far quicker than reading an event whole."""

    time: str
    camera: str
    decision: str
    subject: str | None
    score: float | None
    threshold: float | None
    far: float
    reason: str | None
    candidates: list[StoredCandidate]


class EventDocument(EventSummary):
    """All that is stored of an event outside its columns. Formats 1 and 2 lack the fields that have defaults."""

    track: int
    start_s: float
    end_s: float
    boxes: list[dict[str, int | float]]
    cycles: int
    cycle_s: float
    quality: float
    view_deg: float
    threshold_basis: str
    lowest_far: float
    advice: str | None
    stranger_chance: float | None = None
    walks_counted: int = 1


read_summary = msgspec.json.Decoder(EventSummary).decode
_read_document = msgspec.json.Decoder(EventDocument).decode


def encode_event(event: Event) -> str:
    document = msgspec.convert(event.model_dump(mode="json"), EventDocument)
    return msgspec.json.encode(document).decode()


def decode_event(text: str, number: int, **columns: object) -> Event:
    fields = msgspec.to_builtins(_read_document(text))
    return Event(**fields, **columns, id=number, final=True)


def decode_events(rows: Iterable[sa.Row[*tuple[Any, ...]]]) -> list[Event]:
    """Besides `id` and `walk`, each column is a field of `Event`."""
    found = (row._asdict() for row in rows)
    return [decode_event(columns.pop("walk"), columns.pop("id"), **columns) for columns in found]
