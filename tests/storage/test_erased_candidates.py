"""An erased subject's key and score in other people's events."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from gaitwatch.recognition.decision import Decision, Doubt, RankedCandidate
from gaitwatch.schema.events import Event, EventQuery
from gaitwatch.settings import Settings
from gaitwatch.storage import backup, candidates, scrubbing, tables
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import EventStore, NewEvent
from gaitwatch.storage.subjects import SubjectStore
from harness.service import Service, wait_for
from harness.site_parts import bytes_in, enrol

HER_SCORE, HER_CHANCE, HIS_SCORE = 0.271828182, 0.314159265, 0.161803398


def add_unknown(database, walk, walk_id, *leads):
    decision = Decision(Doubt.BELOW_THRESHOLD, 0.01, 0.01, 0.5, candidates=leads)
    event = Event.decided(walk, decision, camera="door", time=datetime.now(UTC), final=True)
    EventStore(database).add([NewEvent(walk_id, event, walk.preview, lambda _: event)])


def fill(database, observation, pairs):
    """Events in which she leads, and he; returns the two as candidates."""
    her = RankedCandidate(enrol(database, "ann", observation(1)).key, HER_SCORE, HER_CHANCE)
    him = RankedCandidate(enrol(database, "bo", observation(2)).key, HIS_SCORE, 0.5)
    for number in range(pairs):
        add_unknown(database, observation(3), f"hers {number}", her, him)
        add_unknown(database, observation(3), f"his {number}", him, her)
    return her, him


def holds_her_figures(stored):
    return any(str(figure).encode() in stored for figure in (HER_SCORE, HER_CHANCE))


def stored_events(database):
    with database.read() as connection:
        return "".join(connection.scalars(sa.select(tables.events.c.walk)))


@pytest.mark.parametrize("pairs", [1, 300])
def test_once_an_erasure_is_complete_no_event_holds_the_subject(tmp_path, observation, pairs):
    with closing(Database(Settings(data_dir=tmp_path / "data"))) as database:
        fill(database, observation, pairs)
    with Service(tmp_path) as service:
        assert holds_her_figures(bytes_in(service.data_dir))
        service.http.delete("/admin/subjects/ann").raise_for_status()
        assert [event["score"] for event in service.events()] == [None, HIS_SCORE] * pairs
        assert not holds_her_figures(service.http.get("/events/export").content)
    with Service(tmp_path) as service:
        wait_for(lambda: service.get("/status")["erasure"] == "complete")
        assert not holds_her_figures(bytes_in(service.data_dir))
        assert all(event["candidates"][0]["subject"] == "bo" for event in service.events())


@pytest.mark.both_databases
def test_neither_a_late_walk_nor_a_restore_brings_a_candidate_back(tmp_path, new_database, observation, monkeypatch):
    monkeypatch.setattr(candidates, "SWEPT_AT_ONCE", 2)
    monkeypatch.setattr(scrubbing, "QUICK_SCRUB_BYTES", 0)
    with closing(Database(Settings(data_dir=tmp_path / "data", **new_database()))) as database:
        events = EventStore(database)
        her, him = fill(database, observation, 3)
        backup.back_up(database, tmp_path / "backup")
        SubjectStore(database).delete("ann", False, "tester")
        database.scrubber.scrub()
        assert database.needs_scrub and her.subject in stored_events(database)
        while events.sweep():
            pass
        database.scrubber.scrub()
        assert not database.needs_scrub and not holds_her_figures(bytes_in(tmp_path / "data"))

        add_unknown(database, observation(3), "late", her, him)
        assert her.subject not in stored_events(database)
        with backup.opened(tmp_path / "backup") as source:
            backup.restore(database, source, database.codec)
        assert her.subject not in stored_events(database)
        assert [event.score for event in events.find(EventQuery())] == [None, HIS_SCORE] * 3


def test_an_upgrade_clears_subjects_who_were_erased_before_it(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1].joinpath("formats") / "2", tmp_path / "data")
    with closing(sqlite3.connect(folder / "gaitwatch.db")) as old, old:
        (key,) = old.execute("SELECT key FROM subjects WHERE id = 'Zoë'").fetchone()
        old.execute("PRAGMA foreign_keys=ON")
        old.execute("DELETE FROM subjects WHERE key = ?", (key,))
    with closing(Database(Settings(data_dir=folder))) as database:
        assert key in stored_events(database) and database.needs_scrub
        EventStore(database).sweep()
        assert key not in stored_events(database)
