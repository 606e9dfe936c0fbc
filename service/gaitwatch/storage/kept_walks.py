"""Events' outlines, kept for a while so that a person can say whose they are.

A walk waits until it is assigned or dismissed. It then stays a few minutes longer, only so that this can be undone.
"""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

import sqlalchemy as sa

from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.errors import ConflictError
from gaitwatch.schema.events import Event
from gaitwatch.schema.teaching import UNDO_S
from gaitwatch.storage import audit
from gaitwatch.storage.database import Database
from gaitwatch.storage.tables import events, kept_walks

EXPIRED_AT_ONCE = 200  # so that cameras never wait long to write
LEAD_CHANCE = 0.5  # a walk that is more like a subject than this share of strangers are is erased with the subject

Condition = sa.ColumnElement[bool]


@dataclass(frozen=True)
class KeptWalk:
    """One event's outlines, decrypted."""

    signature: Signature
    outlines: bytes
    expires_at: float


class KeptWalkStore:
    """Reads, dismisses and expires kept walks. One whose time is up is never given out, erased yet or not."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def outlines(self, event_id: int) -> bytes | None:
        with self._database.read() as connection:
            sealed = connection.scalar(sa.select(kept_walks.c.outlines).filter_by(event_id=event_id).where(~is_due()))
        return sealed and self._database.unseal(kept_walks.c.outlines, event_id, sealed)

    def signatures(self, event_ids: Collection[int], compute: Callable[[bytes], Signature]) -> dict[int, Signature]:
        """Of those that are kept. One that another population model made is computed anew from the outlines."""
        stored = sa.select(kept_walks.c.event_id, kept_walks.c.model, kept_walks.c.signature)
        with self._database.read() as connection:
            rows = connection.execute(stored.where(kept_walks.c.event_id.in_(event_ids), ~is_due())).all()
        found = {}
        for event_id, model, sealed in rows:
            if model == population_model().version:
                found[event_id] = Signature.from_bytes(self._database.unseal(kept_walks.c.signature, event_id, sealed))
            elif outlines := self.outlines(event_id):
                found[event_id] = compute(outlines)
                with self._database.write() as connection:
                    values = _signed(self._database, event_id, found[event_id])
                    connection.execute(kept_walks.update().filter_by(event_id=event_id).values(values))
                    self._database.scrubber.note_erased(connection, [sealed])
        return found

    def unnamed_by_camera(self) -> dict[str, int]:
        """How many unnamed walks wait."""
        waiting = sa.select(events.c.camera, sa.func.count()).select_from(kept_walks.join(events))
        unnamed = waiting.where(is_waiting(), events.c.subject_key.is_(None))
        with self._database.read() as connection:
            return dict(connection.execute(unnamed.group_by(events.c.camera)).all())

    def dismiss(self, event_ids: Collection[int], actor: str) -> None:
        with self._database.write() as connection:
            for event_id in event_ids:
                settle(connection, event_id, None)
            audit.record(connection, actor, "kept_walks.dismiss", events=sorted(event_ids))

    def expire(self) -> bool:
        """Erases some of those whose time is up. False once there are none."""
        with self._database.read() as connection:
            due = connection.scalars(sa.select(kept_walks.c.event_id).where(is_due()).limit(EXPIRED_AT_ONCE)).all()
        if not due:
            return False
        ciphertexts: list[bytes] = []
        with self._database.erase(ciphertexts) as connection:
            ciphertexts += erase_kept(connection, kept_walks.c.event_id.in_(due))
        return True


def is_due() -> Condition:
    now = time.time()
    is_final = kept_walks.c.undo_until.is_not(None) & (kept_walks.c.undo_until <= now)
    return (kept_walks.c.expires_at <= now) | is_final


def is_waiting() -> Condition:
    return (kept_walks.c.expires_at > time.time()) & kept_walks.c.undo_until.is_(None)


def kept_row(database: Database, event: Event, walk: KeptWalk) -> dict[str, object]:
    is_lead = event.stranger_chance is not None and event.stranger_chance <= LEAD_CHANCE
    return _signed(database, event.id, walk.signature) | {
        "event_id": event.id,
        "expires_at": walk.expires_at,
        "lead_key": event.subject or (event.candidates[0].subject if is_lead else None),
        "outlines": database.seal(kept_walks.c.outlines, event.id, walk.outlines),
    }


def settle(connection: sa.Connection, event_id: int, subject_key: str | None) -> None:
    """Assigns the walk, or with no subject dismisses it. Saying the same twice is no fault."""
    this = kept_walks.c.event_id == event_id
    state = sa.select(kept_walks.c.undo_until, kept_walks.c.assigned_key).where(this, ~is_due())
    if (row := connection.execute(state).first()) is None:
        raise not_kept(event_id)
    if row.undo_until is None:
        connection.execute(
            kept_walks.update().where(this).values(undo_until=time.time() + UNDO_S, assigned_key=subject_key)
        )
    elif row.assigned_key != subject_key:
        done = "assigned to someone" if row.assigned_key else "dismissed"
        raise ConflictError("walk_settled", f"The walk of event {event_id} has just been {done}. Nothing was changed.")


def reopen(connection: sa.Connection, event_ids: Collection[int]) -> set[str]:
    """Has these walks wait again. Returns the keys of those to whom they were assigned."""
    these = kept_walks.c.event_id.in_(event_ids)
    found = sa.select(kept_walks.c.event_id, kept_walks.c.assigned_key).where(these, ~is_due())
    assigned = dict(connection.execute(found).all())
    if gone := set(event_ids) - assigned.keys():
        raise not_kept(min(gone))
    connection.execute(kept_walks.update().where(these).values(undo_until=None, assigned_key=None))
    return {key for key in assigned.values() if key}


def shorten_unnamed(connection: sa.Connection, camera: str, kept_s: float) -> None:
    """A camera's shorter time also holds for the walks that it has kept already."""
    theirs = sa.select(events.c.time + kept_s).filter_by(camera=camera, subject_key=None)
    end = theirs.where(events.c.id == kept_walks.c.event_id).scalar_subquery()
    connection.execute(kept_walks.update().where(kept_walks.c.expires_at > end).values(expires_at=end))


def erase_kept(connection: sa.Connection, which: Condition) -> list[bytes]:
    """Returns the ciphertexts, for the scrubber."""
    deleted = kept_walks.delete().where(which).returning(kept_walks.c.signature, kept_walks.c.outlines)
    return [sealed for row in connection.execute(deleted) for sealed in row]


def not_kept(event_id: int) -> ConflictError:
    causes = "Its time is up, it was rejected or dealt with, or its camera keeps no unnamed walks."
    return ConflictError("walk_not_kept", f"The walk of event {event_id} is not kept. {causes}")


def _signed(database: Database, event_id: int | None, signature: Signature) -> dict[str, object]:
    sealed = database.seal(kept_walks.c.signature, event_id, signature.to_bytes())
    return {"model": population_model().version, "signature": sealed}
