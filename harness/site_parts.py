"""Made-up contents for a database, and a search of what it leaves on disk."""

import uuid
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from gaitwatch.recognition.decision import Decision, Doubt, RankedCandidate
from gaitwatch.schema.events import Event
from gaitwatch.storage.events import EventStore, NewEvent
from gaitwatch.storage.kept_walks import KeptWalk
from gaitwatch.storage.rows import pages, sealed_columns
from gaitwatch.storage.subjects import NewWalk, SubjectStore
from gaitwatch.storage.tables import metadata, place


def enrol(database, subject_id, *walks):
    return SubjectStore(database).add_walks(subject_id, False, [NewWalk(walk) for walk in walks], "tester")[0]


def add_event(events, walk, subject_key=None, camera="door", time=None, walk_id=None, kept_s=None, lead=None):
    """With `kept_s`, the walk is kept that long. `lead` is the key of a subject whom an unnamed walk resembles."""
    decision = Decision(
        None if subject_key else Doubt.BELOW_THRESHOLD,
        0.01,
        0.01,
        0.5,
        candidates=[RankedCandidate(subject_key or lead or "", 1, 0.5)],
    )
    event = Event.decided(walk, decision, camera=camera, time=time or datetime.now(UTC), final=True)
    kept = kept_s and KeptWalk(walk.signature, walk.outlines.archive, event.time.timestamp() + kept_s)
    new = NewEvent(walk_id or uuid.uuid4().hex, event, walk.preview, lambda _: event, lambda _: kept)
    return next(iter(events.add([new])), None)


def sealed_values(database):
    """Everything that decrypts, by its ciphertext."""
    with database.read() as connection:
        return {
            row[column.name]: database.codec.open(
                row[column.name], place(column, row[table.primary_key.columns[0].name])
            )
            for table in metadata.sorted_tables
            for column in sealed_columns(table)
            for page in pages(connection, table)
            for row in page
        }


def count(database, table):
    with database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def bytes_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def pieces(blob, size=24):
    """A few stretches, since a long value is stored across several pages."""
    return [blob[start : start + size] for start in range(0, len(blob) - size, 400)]


def pass_by(service, walk, subject_id=None, ago_s=0, **more):
    """Stores an event in a running service, with its walk kept, without the time that a camera would take."""
    with service.database() as database:
        key = subject_id and SubjectStore(database).get(subject_id).key
        time = datetime.now(UTC) - timedelta(seconds=ago_s)
        return add_event(EventStore(database), walk, key, time=time, kept_s=3600, **more).id
