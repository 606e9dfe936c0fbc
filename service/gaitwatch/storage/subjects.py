"""Enrolled people and their walks."""

import sys
import time
import unicodedata
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.errors import NotFoundError
from gaitwatch.pipeline.observation import Observation, Outlines
from gaitwatch.recognition.occasions import LabelledWalk
from gaitwatch.schema.subjects import EnrolmentDoubt
from gaitwatch.storage import audit, candidates
from gaitwatch.storage.captures import end_captures
from gaitwatch.storage.database import Database, keep_erased
from gaitwatch.storage.enrolments import cancel_enrolments
from gaitwatch.storage.kept_walks import erase_kept, reopen, settle
from gaitwatch.storage.tables import captures, changes, events, kept_walks, previews, subjects, walks

_REVISION = sa.select(sa.func.coalesce(sa.func.max(changes.c.revision), 0))
_SEALED_WALKS = sa.select(walks.c.signature, walks.c.outlines)


@dataclass(frozen=True)
class Subject:
    """A row of `subjects`. `id` is the user's; `key` is opaque, and is what all else refers to."""

    key: str
    id: str
    calibration_only: bool
    name: str | None
    created_at: float


@dataclass(frozen=True)
class EnrolledSubject:
    """A subject with their walks' signatures."""

    subject: Subject
    walks: dict[str, LabelledWalk] = field(default_factory=dict)  # by key, oldest first


@dataclass(frozen=True)
class Origin:
    """The upload or the live camera's walk that an enrolled walk was taken from."""

    file: str | None = None
    filmed_at: float | None = None
    event_id: int | None = None


@dataclass(frozen=True)
class WalkRecord:
    """One enrolled walk, decrypted."""

    key: str
    created_at: float
    source_sha256: str | None
    source: str | None
    doubt: EnrolmentDoubt | None
    signature: Signature
    outlines: bytes
    origin: Origin


@dataclass(frozen=True)
class NewWalk:
    """An observation to enrol, with where it came from."""

    observation: Observation
    source_sha256: str | None = None
    source: str | None = None
    doubt: EnrolmentDoubt | None = None
    origin: Origin = field(default_factory=Origin)


class SubjectStore:
    """Reads and writes subjects and their walks. Each change raises the gallery's revision."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def page(self, calibration_only: bool, after: str, limit: int, search: str = "") -> list[Subject]:
        query = sa.select(subjects).where(subjects.c.calibration_only == calibration_only, subjects.c.id > after)
        query = query.order_by(subjects.c.id)
        with self._database.read() as connection:
            found = [Subject(*row) for row in connection.execute(query if search else query.limit(limit))]
        # Not in SQL, where SQLite, and PostgreSQL in some locales, know the case of ASCII letters only.
        wanted = _folded(search)
        return [each for each in found if wanted in _folded(each.id) or wanted in _folded(each.name or "")][:limit]

    def lookup(self, search: str, limit: int) -> list[Subject]:
        """Subjects by a part of their id or name. Those for whom it is the whole come first."""
        wanted = _folded(search)
        found = self.page(False, "", sys.maxsize if wanted else limit, wanted)
        return sorted(found, key=lambda each: wanted not in (_folded(each.id), _folded(each.name or "")))[:limit]

    def get(self, subject_id: str, calibration_only: bool = False) -> Subject:
        with self._database.read() as connection:
            return _get(connection, subject_id, calibration_only)

    def find(self, subject_id: str, calibration_only: bool) -> Subject | None:
        with self._database.read() as connection:
            return _find(connection, subject_id, calibration_only)

    def digests(self, subject: Subject) -> set[bytes]:
        with self._database.read() as connection:
            return set(connection.scalars(sa.select(walks.c.digest).filter_by(subject_key=subject.key)))

    def add_walks(
        self, subject_id: str, calibration_only: bool, new: Sequence[NewWalk], actor: str
    ) -> tuple[Subject, list[bool]]:
        """Creates the subject if new, and says of each walk whether it was new. A known one only takes its source."""
        with self._database.write() as connection:
            subject = _find(connection, subject_id, calibration_only)
            if subject is None:
                subject = Subject(uuid.uuid4().hex, subject_id, calibration_only, None, time.time())
                connection.execute(subjects.insert(), vars(subject))
            were_new = [self._add_walk(connection, subject, walk) for walk in new]
            event_ids = [walk.origin.event_id for walk in new if walk.origin.event_id is not None]
            for event_id in event_ids:
                settle(connection, event_id, subject.key)
            taught = {"events": event_ids} if event_ids else {}
            _note_change(connection, subject, actor, "subject.enrol", walks=sum(were_new), **taught)
        return subject, were_new

    def undo_teaching(self, event_ids: Collection[int], actor: str) -> list[Subject]:
        """Has these events' walks wait again, and erases what was enrolled from them. Returns whose that was."""
        ciphertexts: list[bytes] = []
        with self._database.erase(ciphertexts) as connection:
            keys = reopen(connection, event_ids)
            taught = walks.c.event_id.in_(event_ids)
            ciphertexts += _ciphertexts(connection, _SEALED_WALKS.where(taught))
            for key in connection.scalars(walks.delete().where(taught).returning(walks.c.key)).all():
                keep_erased(connection, key)
            changed = [Subject(*row) for row in connection.execute(sa.select(subjects).where(subjects.c.key.in_(keys)))]
            for subject in changed:
                _note_change(connection, subject, actor, "walk.delete")
            audit.record(connection, actor, "kept_walks.undo", events=sorted(event_ids))
        return changed

    def rename(self, subject_id: str, calibration_only: bool, name: str | None, actor: str) -> None:
        with self._database.write() as connection:
            subject = _get(connection, subject_id, calibration_only)
            connection.execute(subjects.update().filter_by(key=subject.key).values(name=name))
            _note_change(connection, subject, actor, "subject.rename")

    def delete(self, subject_id: str, calibration_only: bool, actor: str) -> None:
        """Their walks, events, previews, kept walks and waiting deliveries go too. A sweep of other events begins."""
        ciphertexts: list[bytes] = []
        with self._database.erase(ciphertexts) as connection:
            subject = _get(connection, subject_id, calibration_only)
            ciphertexts += _ciphertexts(connection, _SEALED_WALKS.filter_by(subject_key=subject.key))
            theirs = sa.select(previews.c.image).join(events).where(events.c.subject_key == subject.key)
            ciphertexts += _ciphertexts(connection, theirs)
            for column in (kept_walks.c.lead_key, kept_walks.c.assigned_key):
                ciphertexts += erase_kept(connection, column == subject.key)
            if connection.scalar(sa.select(sa.exists().where(events.c.subject_key == subject.key))):
                ciphertexts.append(subject.key.encode())
            connection.execute(subjects.delete().filter_by(key=subject.key))
            candidates.start_sweep(connection)
            ciphertexts += candidates.sweep_batch(connection).erased  # which finishes it on a small site
            end_captures(connection, captures.c.subject_id == subject.id)
            cancel_enrolments(connection, subject.id, calibration_only)
            keep_erased(connection, subject.key)
            _note_change(connection, subject, actor, "subject.delete")

    def delete_walk(self, subject_id: str, calibration_only: bool, key: str, actor: str) -> None:
        ciphertexts: list[bytes] = []
        with self._database.erase(ciphertexts) as connection:
            subject = _get(connection, subject_id, calibration_only)
            ciphertexts += _ciphertexts(connection, _SEALED_WALKS.filter_by(key=key))
            if not connection.execute(walks.delete().filter_by(key=key, subject_key=subject.key)).rowcount:
                raise NotFoundError("walk_not_found", f"{subject_id!r} has no such walk.")
            ciphertexts += erase_kept(connection, kept_walks.c.assigned_key == subject.key)  # copies kept for an undo
            keep_erased(connection, key)
            _note_change(connection, subject, actor, "walk.delete")

    def walks_of(self, subject: Subject, key: str | None = None) -> Iterator[WalkRecord]:
        """Oldest first; or only the walk with this key."""
        query = sa.select(walks).filter_by(subject_key=subject.key)
        if key:
            query = query.filter_by(key=key)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(walks.c.created_at, walks.c.key)).all()
        for row in rows:
            outlines = self._database.unseal(walks.c.outlines, row.key, row.outlines)
            signature = self._signature(row.key, row.signature)
            origin = Origin(row.file, row.filmed_at, row.event_id)
            yield WalkRecord(
                row.key, row.created_at, row.source_sha256, row.source, row.doubt, signature, outlines, origin
            )

    def revision(self) -> int:
        with self._database.read() as connection:
            return int(connection.execute(_REVISION).scalar_one())

    def keys_changed_since(self, revision: int) -> set[str]:
        with self._database.read() as connection:
            return set(connection.scalars(sa.select(changes.c.subject_key).where(changes.c.revision > revision)))

    def changed_since(self, revision: int | None) -> tuple[int, dict[str, EnrolledSubject | None]]:
        """The present revision, and by key those who changed: None if deleted. With no revision, everyone."""
        keys = sa.select(changes.c.subject_key).where(changes.c.revision > (revision or 0))
        who = sa.select(subjects)
        theirs = sa.select(*(column for column in walks.c if column.name not in ("outlines", "file")))
        if revision is not None:
            who = who.where(subjects.c.key.in_(keys))
            theirs = theirs.where(walks.c.subject_key.in_(keys))
        with self._database.snapshot() as connection:
            people = {row.key: EnrolledSubject(Subject(*row)) for row in connection.execute(who)}
            for row in connection.execute(theirs.order_by(walks.c.created_at, walks.c.key)):
                signature = self._signature(row.key, row.signature)
                day = row.filmed_at or row.created_at
                walk = LabelledWalk(signature, row.source, row.source_sha256, day, row.doubt is not None)
                people[row.subject_key].walks[row.key] = walk
            deleted: dict[str, EnrolledSubject | None] = dict.fromkeys(connection.scalars(keys))
            return connection.execute(_REVISION).scalar_one(), deleted | people

    def refresh_signatures(self, compute: Callable[[bytes], Signature]) -> int:
        """Recompute, from the stored outlines, each signature that another population model made.

        `compute` runs outside any transaction, so other replicas go on writing.
        """
        with self._database.read() as connection:
            stale = connection.scalars(sa.select(walks.c.key).where(walks.c.model != population_model().version)).all()
        for key in stale:
            with self._database.read() as connection:
                sealed = connection.scalar(sa.select(walks.c.outlines).filter_by(key=key))
            if sealed is None:  # deleted meanwhile
                continue
            signature = compute(self._database.unseal(walks.c.outlines, key, sealed))
            with self._database.write() as connection:
                connection.execute(walks.update().filter_by(key=key).values(self._signed(key, signature)))
        return len(stale)

    def _add_walk(self, connection: sa.Connection, subject: Subject, walk: NewWalk) -> bool:
        outlines = walk.observation.outlines
        if outlines is None:
            return False
        same = {"subject_key": subject.key, "digest": outlines.digest}
        if connection.scalar(sa.select(walks.c.key).filter_by(**same)) is None:
            connection.execute(walks.insert(), self._row(subject, walk, outlines))
            return True
        if walk.source:
            connection.execute(walks.update().filter_by(**same).values(source=walk.source))
        return False

    def _row(self, subject: Subject, walk: NewWalk, outlines: Outlines) -> dict[str, object]:
        key = uuid.uuid4().hex
        return self._signed(key, walk.observation.signature) | {
            "key": key,
            "subject_key": subject.key,
            "digest": outlines.digest,
            "created_at": time.time(),
            "outlines": self._database.seal(walks.c.outlines, key, outlines.archive),
            "source_sha256": walk.source_sha256,
            "source": walk.source,
            "doubt": walk.doubt,
            **vars(walk.origin),
        }

    def _signed(self, key: str, signature: Signature) -> dict[str, object]:
        sealed = self._database.seal(walks.c.signature, key, signature.to_bytes())
        return {"model": population_model().version, "signature": sealed}

    def _signature(self, key: str, sealed: bytes) -> Signature:
        return Signature.from_bytes(self._database.unseal(walks.c.signature, key, sealed))


def _folded(text: str) -> str:
    """Without case, accents and outer spaces."""
    parts = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def _find(connection: sa.Connection, subject_id: str, calibration_only: bool) -> Subject | None:
    row = connection.execute(sa.select(subjects).filter_by(id=subject_id, calibration_only=calibration_only)).first()
    return Subject(*row) if row else None


def _get(connection: sa.Connection, subject_id: str, calibration_only: bool) -> Subject:
    if subject := _find(connection, subject_id, calibration_only):
        return subject
    raise no_subject(subject_id)


def no_subject(subject_id: str) -> NotFoundError:
    return NotFoundError("subject_not_found", f"Nobody is enrolled as {subject_id!r}.")


def _ciphertexts(connection: sa.Connection, query: sa.Executable) -> list[bytes]:
    return [sealed for row in connection.execute(query) for sealed in row]


def _note_change(connection: sa.Connection, subject: Subject, actor: str, action: str, **details: object) -> None:
    revision = connection.execute(_REVISION).scalar_one() + 1
    connection.execute(changes.delete().filter_by(subject_key=subject.key))
    connection.execute(changes.insert(), {"subject_key": subject.key, "revision": revision})
    audit.record(connection, actor, action, subject.key, **details)
