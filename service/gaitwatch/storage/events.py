"""Cameras' final decisions. Subjects appear in them by key."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from gaitwatch.errors import ConflictError, NotFoundError
from gaitwatch.recognition.decision import Verdict
from gaitwatch.schema.events import Event, EventFilter, EventQuery, Review
from gaitwatch.schema.fields import moment, unix_time
from gaitwatch.storage import audit, candidates, facts, outbox
from gaitwatch.storage.database import Database
from gaitwatch.storage.event_format import EventRow, decode_event, decode_events, encode_event
from gaitwatch.storage.kept_walks import KeptWalk, KeptWalkStore, erase_kept, is_waiting, kept_row
from gaitwatch.storage.preview_format import decode_preview, encode_preview
from gaitwatch.storage.tables import events, kept_walks, previews, subjects, walks

OVERLAP_S = 30.0  # longer than any walk
EXPIRED_AT_ONCE = 2000  # so that cameras never wait long to write
PAGE = 1000
DAY_S = 86400

_EVENTS = sa.select(events.c.id, events.c.review, events.c.walk)
_INSERT = events.insert().returning(events.c.walk_id, events.c.id)
_KNOWN_WALKS = sa.select(events.c.walk_id).where(events.c.walk_id.in_(sa.bindparam("ids", expanding=True)))
_MATCHES_BETWEEN = sa.select(events.c.id, events.c.subject_key, events.c.camera, events.c.walk).where(
    events.c.subject_key.in_(sa.bindparam("keys", expanding=True)),
    events.c.time.between(sa.bindparam("since"), sa.bindparam("until")),
)


@dataclass(frozen=True)
class NewEvent:
    """A decided walk, with what can only be said of it as it is stored."""

    walk_id: str
    event: Event
    preview: bytes
    settle: Callable[[list[Event]], Event]  # from the stored matches that it might clash with
    to_keep: Callable[[Event], KeptWalk | None] = lambda _: None


class EventStore:
    """Reads and writes events and their previews."""

    def __init__(self, database: Database, standing_destinations: Sequence[str] = ()) -> None:
        """Each event is queued for the webhooks that want it, and for `standing_destinations`."""
        self._database = database
        self._standing = standing_destinations
        self.kept = KeptWalkStore(database)

    def add(self, batch: Sequence[NewEvent]) -> list[Event]:
        """Stores each walk once, and not at all if its subject has just been deleted. All share one commit.

        A match is first settled against its `concurrent_matches`, while no other replica can write.
        """
        images = {new.walk_id: encode_preview(new.preview) for new in batch if new.event.subject}
        with self._database.write() as connection:
            if not (settled := _settled(connection, batch)):
                return []
            rows = [_row(new.walk_id, event) for new, event in settled]
            numbers = {row.walk_id: row.id for row in connection.execute(_INSERT, rows)}
            preview_rows = []
            kept_rows = []
            for new, event in settled:
                event.id = numbers[new.walk_id]
                if event.subject:
                    image = self._database.seal(previews.c.image, event.id, images[new.walk_id])
                    preview_rows.append({"event_id": event.id, "image": image})
                if kept := new.to_keep(event):
                    kept_rows.append(kept_row(self._database, event, kept))
                    event.kept_until = moment(kept.expires_at)
            for table, own_rows in ((previews, preview_rows), (kept_walks, kept_rows)):
                if own_rows:
                    connection.execute(table.insert(), own_rows)
            stored = [event for _, event in settled]
            outbox.post(connection, stored, self._standing)
        return stored

    def concurrent_matches(self, wanted: Sequence[Event]) -> list[Event]:
        """Stored matches of the same subject on the same camera, at about the same time as any of these."""
        with self._database.read() as connection:
            return _concurrent_matches(connection, wanted)

    def find(self, query: EventQuery) -> list[Event]:
        newest = query.order == "newest"
        chosen = _in_full().order_by(events.c.id.desc() if newest else events.c.id).limit(query.limit)
        if query.after is not None:
            chosen = chosen.where(events.c.id < query.after if newest else events.c.id > query.after)
        with self._database.read() as connection:
            return decode_events(connection.execute(chosen.where(*_conditions(query), *_id_range(connection, query))))

    def unnamed(self, camera: str | None, limit: int) -> list[Event]:
        """The latest whose walks wait to be assigned or dismissed."""
        waiting = events.c.id.in_(sa.select(kept_walks.c.event_id).where(is_waiting()))
        chosen = _in_full().where(waiting, events.c.subject_key.is_(None), *_conditions(EventFilter(camera=camera)))
        with self._database.read() as connection:
            return decode_events(connection.execute(chosen.order_by(events.c.id.desc()).limit(limit)))

    def daily_counts(self, since: float) -> dict[tuple[str, int], tuple[int, int]]:
        """By camera and whole days from this Unix time: the walks, and the matches that nobody has rejected."""
        day = sa.func.floor((events.c.time - since) / DAY_S).label("day")
        is_named = events.c.subject_key.is_not(None) & events.c.review.is_distinct_from("rejected")
        named = sa.case((is_named, 1)).label("named")
        each = sa.select(events.c.camera, day, named).where(events.c.time >= since).subquery()
        counts = sa.select(each.c.camera, each.c.day, sa.func.count(), sa.func.count(each.c.named))
        with self._database.read() as connection:
            rows = connection.execute(counts.group_by(each.c.camera, each.c.day))
            return {(camera, int(number)): (seen, matched) for camera, number, seen, matched in rows}

    def pages(self, wanted: EventFilter) -> Iterator[Sequence[EventRow]]:
        """All of them, oldest first and not yet decoded, without holding the database between pages."""
        with self._database.read() as connection:
            first, last = _first_and_last(connection, wanted)
        chosen = _EVENTS.where(*_conditions(wanted), events.c.id <= last).order_by(events.c.id).limit(PAGE)
        while True:
            with self._database.read() as connection:
                page = connection.execute(chosen.where(events.c.id >= first)).all()
            if not page:
                return
            yield page
            first = page[-1][0] + 1

    def get(self, event_id: int) -> Event:
        with self._database.read() as connection:
            return _get(connection, event_id)

    def preview(self, event_id: int) -> bytes | None:
        with self._database.read() as connection:
            sealed = connection.scalar(sa.select(previews.c.image).filter_by(event_id=event_id))
        return decode_preview(self._database.unseal(previews.c.image, event_id, sealed)) if sealed else None

    def review(self, event_id: int, review: Review, actor: str) -> Event:
        """A rejected match was a passer-by, so their preview and outlines go."""
        with self._database.write() as connection:
            event = _get(connection, event_id)
            if not event.subject:
                raise ConflictError("not_a_match", "Only a match can be confirmed or rejected.")
            connection.execute(events.update().filter_by(id=event_id).values(review=review, reviewed_by=actor))
            if review == "rejected":
                connection.execute(previews.delete().filter_by(event_id=event_id))
                self._erase_kept(connection, [event_id])
            audit.record(connection, actor, "event.review", event.subject, event=event_id, review=review)
            reviewed = _get(connection, event_id)
        if review == "rejected":
            self._database.scrubber.scrub_if_quick()
            self._database.scrubber.purge_log()
        return reviewed

    def last_id(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(sa.select(sa.func.max(events.c.id))) or 0

    def expire(self, before: float) -> bool:
        """Removes some of the events from before this Unix time. False once there are none."""
        expired = sa.select(events.c.id).where(events.c.time < before).limit(EXPIRED_AT_ONCE)
        with self._database.write() as connection:
            numbers = connection.scalars(expired).all()
            self._erase_kept(connection, numbers)
            removed = connection.execute(events.delete().where(events.c.id.in_(numbers))).rowcount
        if removed:
            self._database.scrubber.purge_log()
        return removed > 0

    def sweep(self) -> bool:
        """Takes erased subjects out of some events' candidates. False once none are left."""
        if self._database.fact(facts.SWEPT_UP_TO) is None:
            return False
        with self._database.write() as connection:
            batch = candidates.sweep_batch(connection)
            if batch.erased:
                self._database.scrubber.note_erased(connection, batch.erased)
        return not batch.is_last

    def _erase_kept(self, connection: sa.Connection, event_ids: Sequence[int]) -> None:
        if ciphertexts := erase_kept(connection, kept_walks.c.event_id.in_(event_ids)):
            self._database.scrubber.note_erased(connection, ciphertexts)


def _in_full() -> sa.Select[*tuple[Any, ...]]:
    """Events with their reviewer, and what has become of their walks."""
    kept = sa.select(kept_walks.c.expires_at).where(kept_walks.c.event_id == events.c.id, is_waiting())
    taught = sa.exists().where(walks.c.event_id == events.c.id)
    return _EVENTS.add_columns(events.c.reviewed_by, kept.scalar_subquery().label("kept_until"), taught.label("taught"))


def _conditions(wanted: EventFilter) -> Iterator[sa.ColumnElement[bool]]:
    if wanted.camera:
        yield events.c.camera == wanted.camera
    if wanted.subject:
        key = sa.select(subjects.c.key).filter_by(id=wanted.subject, calibration_only=False)
        yield events.c.subject_key == key.scalar_subquery()
    if wanted.decision:
        yield events.c.decision == wanted.decision.value
    if wanted.review:
        yield events.c.decision == Verdict.MATCH.value
        yield events.c.review == (None if wanted.review == "pending" else wanted.review)
    # "+ 0" keeps the planner off the index of times, which would have it sort all that it finds.
    yield from _within_times(events.c.time + 0, wanted)


def _within_times(time: sa.ColumnElement[float], wanted: EventFilter) -> Iterator[sa.ColumnElement[bool]]:
    if wanted.since:
        yield time >= unix_time(wanted.since)
    if wanted.until:
        yield time < unix_time(wanted.until)


def _first_and_last(connection: sa.Connection, wanted: EventFilter) -> tuple[int, int]:
    """The ids between which the wanted times lie. The index of times alone tells."""
    ids = sa.select(sa.func.min(events.c.id), sa.func.max(events.c.id)).where(*_within_times(events.c.time, wanted))
    first, last = connection.execute(ids).one()
    return first or 0, last or 0


def _id_range(connection: sa.Connection, wanted: EventFilter) -> list[sa.ColumnElement[bool]]:
    return [events.c.id.between(*_first_and_last(connection, wanted))] if wanted.since or wanted.until else []


def _settled(connection: sa.Connection, batch: Sequence[NewEvent]) -> list[tuple[NewEvent, Event]]:
    """Those that are to be stored, each as if the ones before it had been."""
    known = set(connection.scalars(_KNOWN_WALKS, {"ids": [new.walk_id for new in batch]}))
    present = candidates.enrolled(connection, {each.subject for new in batch for each in new.event.candidates})
    matches = _concurrent_matches(connection, [new.event for new in batch])
    settled = []
    for new in batch:
        if new.walk_id in known or (new.event.subject and new.event.subject not in present):
            continue
        known.add(new.walk_id)
        event = (new.settle(matches) if new.event.subject else new.event).among(present)
        if event.subject:
            matches.append(event)
        settled.append((new, event))
    return settled


def _row(walk_id: str, event: Event) -> dict[str, object]:
    return {
        "camera": event.camera,
        "time": event.time.timestamp(),
        "subject_key": event.subject,
        "decision": event.decision.value,
        "walk_id": walk_id,
        "walk": encode_event(event),
    }


def _concurrent_matches(connection: sa.Connection, wanted: Sequence[Event]) -> list[Event]:
    matches = [event for event in wanted if event.subject]
    if not matches:
        return []
    times = [event.time.timestamp() for event in matches]
    near = {
        "keys": [event.subject for event in matches],
        "since": min(times) - OVERLAP_S,
        "until": max(times) + OVERLAP_S,
    }
    places = {(event.subject, event.camera) for event in matches}  # in SQL, it would read all of a camera's events
    rows = connection.execute(_MATCHES_BETWEEN, near)
    return [decode_event(row.walk, row.id) for row in rows if (row.subject_key, row.camera) in places]


def _get(connection: sa.Connection, event_id: int) -> Event:
    if found := decode_events(connection.execute(_in_full().where(events.c.id == event_id))):
        return found[0]
    raise NotFoundError("event_not_found", f"There is no event {event_id}. It may have expired.")
