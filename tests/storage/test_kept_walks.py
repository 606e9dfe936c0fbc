"""Kept walks are biometric data: every way in which one can end must leave no trace of it."""

import time
from contextlib import closing

import numpy as np
import pytest

from gaitwatch.errors import ConflictError
from gaitwatch.schema.cameras import CameraChange, CameraConfig
from gaitwatch.schema.fields import moment
from gaitwatch.schema.teaching import UNDO_S
from gaitwatch.settings import Settings
from gaitwatch.site.gallery import signature_of
from gaitwatch.storage import backup, tables
from gaitwatch.storage.cameras import CameraStore
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.subjects import NewWalk, Origin, SubjectStore
from harness.site_parts import add_event, bytes_in, count, enrol, pieces, sealed_values

pytestmark = pytest.mark.both_databases

HOUR_S = 3600


class Stores:
    """A site with the subject ann, and a camera that keeps unnamed walks."""

    def __init__(self, database, observation, monkeypatch):
        self.database = database
        self.events = EventStore(database)
        self.subjects = SubjectStore(database)
        self.cameras = CameraStore(database)
        self.walk = observation(1, 2)
        self.ann = enrol(database, "ann", observation(1)).key
        self.cameras.add(CameraConfig(id="door", url="door.mp4", keep_unknown_h=1), 9, "tester")
        self._monkeypatch = monkeypatch

    def keep(self, kind):
        whose = {"match": {"subject_key": self.ann}, "lead": {"lead": self.ann}, "stranger": {}}[kind]
        return add_event(self.events, self.walk, time=moment(time.time() - 60), kept_s=HOUR_S, **whose).id

    def assign(self, event, subject_id="ann"):
        self.subjects.add_walks(subject_id, False, [NewWalk(self.walk, origin=Origin(event_id=event))], "tester")

    def delete_taught_walk(self):
        (_, taught) = self.subjects.walks_of(self.subjects.get("ann"))
        self.subjects.delete_walk("ann", False, taught.key, "tester")

    def wait(self, seconds):
        now = time.time
        self._monkeypatch.setattr(time, "time", lambda: now() + seconds)

    def restore(self, file):
        with backup.opened(file) as source:
            backup.restore(self.database, source, self.database.codec)


@pytest.fixture
def site(tmp_path, new_database, observation, monkeypatch):
    with closing(Database(Settings(data_dir=tmp_path / "data", **new_database()))) as database:
        yield Stores(database, observation, monkeypatch)


def erase_ann(site, _event=None):
    site.subjects.delete("ann", False, "tester")


ENDINGS = {
    "its time": ("match", lambda site, _: site.wait(HOUR_S)),
    "rejection": ("match", lambda site, event: site.events.review(event, "rejected", "tester")),
    "its subject's erasure": ("match", erase_ann),
    "its event's expiry": ("match", lambda site, _: site.events.expire(time.time() - 30)),
    "the erasure of whom it resembles": ("lead", erase_ann),
    "the erasure of whom it was assigned to": ("stranger", lambda site, event: (site.assign(event), erase_ann(site))),
    "deleting the taught walk": ("stranger", lambda site, event: (site.assign(event), site.delete_taught_walk())),
    "dismissal": ("stranger", lambda site, event: (site.events.kept.dismiss([event], "tester"), site.wait(UNDO_S))),
    "a shorter time": (
        "stranger",
        lambda site, _: site.cameras.change("door", CameraChange(keep_unknown_h=0.01), id, ""),
    ),
    "its camera's removal": ("stranger", lambda site, _: site.cameras.delete("door", "tester")),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_kept_walk_leaves_no_trace_and_no_restore_brings_it_back(site, observation, tmp_path, backend, ending):
    kind, end = ENDINGS[ending]
    other = add_event(site.events, observation(2), camera="gate", kept_s=2 * HOUR_S).id
    event = site.keep(kind)
    plains = (site.walk.outlines.archive, site.walk.signature.to_bytes())
    ciphertexts = [sealed for sealed, plain in sealed_values(site.database).items() if plain in plains]
    traces = [piece for sealed in ciphertexts for piece in pieces(sealed)]
    stored = bytes_in(tmp_path)
    assert len(ciphertexts) == 2 and not any(piece in stored for piece in pieces(plains[0]))
    assert any(trace in stored for trace in traces) == (backend == "sqlite")
    backup.back_up(site.database, tmp_path / "backup")
    assert any(trace in (tmp_path / "backup").read_bytes() for trace in traces) == (kind == "match")

    end(site, event)
    assert site.events.kept.outlines(event) is None  # also before the next round of expiry
    site.events.kept.expire()
    site.database.scrubber.scrub()
    stored = bytes_in(tmp_path / "data")
    assert not any(trace in stored for trace in traces)
    assert not set(plains) & set(sealed_values(site.database).values())
    assert site.events.kept.outlines(other) == observation(2).outlines.archive
    site.restore(tmp_path / "backup")
    assert count(site.database, tables.kept_walks) == 0


def test_a_restore_keeps_a_waiting_match_its_reviewer_and_a_shorter_time(site, tmp_path):
    event = site.keep("match")
    backup.back_up(site.database, tmp_path / "backup")
    site.events.review(event, "confirmed", "desk")
    site.cameras.change("door", CameraChange(keep_unknown_h=0), id, "tester")
    site.restore(tmp_path / "backup")
    assert site.events.kept.outlines(event) == site.walk.outlines.archive
    assert site.events.get(event).reviewed_by == "desk"
    assert CameraStore(site.database).plan().configs["door"].keep_unknown_h == 0


def test_a_walk_goes_to_one_person_and_an_undo_has_its_time(site):
    event = site.keep("stranger")
    site.assign(event)
    with pytest.raises(ConflictError, match="just been assigned"):
        site.assign(event, "bo")
    assert site.subjects.find("bo", False) is None
    assert (site.events.get(event).taught, site.events.unnamed(None, 9)) == (True, [])
    site.subjects.undo_teaching([event], "tester")
    assert count(site.database, tables.walks) == 1
    assert [each.id for each in site.events.unnamed("door", 9)] == [event]
    site.assign(event, "bo")
    site.wait(UNDO_S)
    with pytest.raises(ConflictError, match="is not kept"):
        site.subjects.undo_teaching([event], "tester")
    assert count(site.database, tables.walks) == 2


def test_a_kept_walk_outlasts_a_change_of_model(site):
    event = site.keep("stranger")
    with site.database.write() as connection:
        connection.execute(tables.kept_walks.update().values(model="older", signature=b"of no use now"))
    for compute in (signature_of, None):  # the second time it is read, not computed
        signature = site.events.kept.signatures([event], compute)[event]
        np.testing.assert_allclose(signature.rows, site.walk.signature.rows, atol=1e-5)


def test_days_are_counted_without_rejected_matches(site):
    since = time.time() - 2 * 86400
    for day, key in ((0.9, None), (1.1, site.ann), (1.6, site.ann), (-0.1, site.ann), (1.7, site.ann)):
        last = add_event(site.events, site.walk, key, time=moment(since + day * 86400))
    site.events.review(last.id, "rejected", "tester")
    assert site.events.daily_counts(since) == {("door", 0): (1, 0), ("door", 1): (3, 2)}
