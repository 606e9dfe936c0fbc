import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from cryptography.exceptions import InvalidTag
from hypothesis import given
from hypothesis import strategies as st

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.errors import InputError
from gaitwatch.recognition.decision import Doubt
from gaitwatch.recognition.source_statistics import SourceStatistics
from gaitwatch.roles import Role
from gaitwatch.schema.cameras import CameraChange, CameraConfig
from gaitwatch.schema.events import Event, EventQuery
from gaitwatch.settings import Settings
from gaitwatch.site.gallery import Gallery, signature_of
from gaitwatch.site.live_matching import LiveMatcher
from gaitwatch.site.sources import Sources
from gaitwatch.storage import backup, tables
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.cameras import CameraStore
from gaitwatch.storage.captures import CaptureEntry, CaptureStore
from gaitwatch.storage.codec import Codec, new_key_text
from gaitwatch.storage.database import Database
from gaitwatch.storage.event_format import EventDocument
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.keyring import Keyring, read_key_file
from gaitwatch.storage.keys import KeyStore
from gaitwatch.storage.preview_format import decode_preview, encode_preview
from gaitwatch.storage.rotation import rotate_key
from gaitwatch.storage.rows import sealed_columns
from gaitwatch.storage.sources import SourceStore
from gaitwatch.storage.subjects import SubjectStore
from gaitwatch.storage.webhooks import WebhookStore
from harness.answers import assert_shows_a_walk
from harness.service import run_cli
from harness.site_parts import add_event, bytes_in, count, enrol, sealed_values

pytestmark = pytest.mark.both_databases

NO_FILTERS = dict.fromkeys(("cameras", "subjects", "decisions"))


@pytest.fixture
def settings(tmp_path, new_database):
    return Settings(data_dir=tmp_path / "data", **new_database())


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


def fill(database, observation):
    """Something in every sealed column."""
    ann, _ = enrol(database, "ann", observation(1), observation(1, 1)), enrol(database, "bo", observation(2))
    CameraStore(database).add(CameraConfig(id="door", url="rtsp://127.0.0.1/a", password="camera-secret"), 9, "tester")
    WebhookStore(database).add("http://127.0.0.1/webhook-secret", NO_FILTERS, "tester")
    add_event(EventStore(database), observation(1, 2), ann.key, kept_s=3600)
    captures = CaptureStore(database)
    captures.start("cy", "door", 1, "tester")
    captures.offer("door", "walk", CaptureEntry(observation(3), 0.0))
    SourceStore(database).save({"door": SourceStatistics()}, revision=0)
    assert all(count(database, table) for table in tables.metadata.sorted_tables if sealed_columns(table))


def restore(database, file, key):
    with backup.opened(file) as source:
        return backup.restore(database, source, backup.check_key(source, key))


def test_the_migrations_build_the_schema(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        connection.execute(tables.erased.insert().values(key="half done"))
        raise ZeroDivisionError
    assert count(database, tables.erased) == 0


def test_signatures_of_another_model_are_recomputed_from_the_outlines(database, observation):
    def compute(outlines):
        with ThreadPoolExecutor(1) as other_writer:
            other_writer.submit(database.probe).result(10)
        return signature_of(outlines)

    key, store = enrol(database, "one", observation(1)).key, SubjectStore(database)
    assert store.refresh_signatures(compute) == 0
    with database.write() as connection:
        connection.execute(tables.walks.update().values(model="older", signature=b"of no use now"))
    assert store.refresh_signatures(compute) == 1
    (walk,) = store.changed_since(None)[1][key].walks.values()
    np.testing.assert_allclose(walk.signature.rows, observation(1).signature.rows, atol=1e-5)


def test_a_database_in_use_is_refused_except_to_a_local_command(database, settings, monkeypatch):
    monkeypatch.setattr("gaitwatch.storage.lease.LOCK_KEPT_S", 3)  # for which a start waits
    with pytest.raises(InputError, match="Another gaitwatch"):
        Database(settings)
    with closing(Database(settings, "beside")) as beside:
        key = KeyStore(beside).reset_first().key
    assert KeyStore(database).holder(key.encode()).role is Role.ADMIN


@pytest.mark.parametrize("text", [None, "", "ab" * 32, "\xff not a key"])
def test_a_wrong_or_missing_encryption_key_stops_the_start_and_changes_nothing(settings, text):
    Database(settings).close()
    file = settings.data_dir / "encryption.key"
    assert file.stat().st_mode & 0o077 == 0
    file.unlink() if text is None else file.write_text(text, encoding="latin-1")
    before = bytes_in(settings.data_dir)
    with pytest.raises(InputError, match="not the key of this database"):
        Database(settings)
    assert bytes_in(settings.data_dir) == before


def test_a_newer_format_is_refused_untouched(settings):
    with closing(Database(settings)) as database, database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '999'"))
    before = bytes_in(settings.data_dir)
    with pytest.raises(InputError, match="newer gaitwatch"):
        Database(settings)
    assert bytes_in(settings.data_dir) == before


def test_rotation_reseals_everything_and_keeps_the_former_key_for_backups(database, settings, observation, tmp_path):
    fill(database, observation)
    before = sealed_values(database)
    backup.back_up(database, tmp_path / "backup")
    retired = rotate_key(database, None)
    database.close()
    with closing(Database(settings)) as reopened:
        after = sealed_values(reopened)
        assert sorted(after.values()) == sorted(before.values()) and not after.keys() & before.keys()
        assert not any(sealed[:40] in bytes_in(settings.data_dir) for sealed in before)
        with pytest.raises(InputError, match="--key-file"):
            restore(reopened, tmp_path / "backup", reopened.codec)
        restore(reopened, tmp_path / "backup", read_key_file(retired))
        assert set(sealed_values(reopened).values()) < set(before.values())


@pytest.mark.parametrize(
    "step", ["gaitwatch.storage.rotation.mark_key", "gaitwatch.storage.keyring.Keyring.adopt_next"]
)
def test_a_rotation_that_is_cut_short_loses_nothing(database, settings, observation, monkeypatch, step):
    fill(database, observation)
    before = sorted(sealed_values(database).values())
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(step, lambda *_: 1 / 0)
        rotate_key(database, None)
    database.close()
    with closing(Database(settings)) as reopened:
        assert sorted(sealed_values(reopened).values()) == before


def test_a_key_from_a_variable_is_rotated_and_never_written(settings, observation):
    old, new = (Settings(**dict(settings) | {"encryption_key": new_key_text()}) for _ in range(2))
    with closing(Database(old)) as database:
        enrol(database, "ann", observation(1))
        with pytest.raises(InputError, match="GAITWATCH_NEW_ENCRYPTION_KEY"):
            rotate_key(database, None)
        rotate_key(database, Keyring(new).text)
    with pytest.raises(InputError, match="GAITWATCH_ENCRYPTION_KEY"):
        Database(old)
    with closing(Database(new)) as database:
        assert observation(1).outlines.archive in sealed_values(database).values()
    assert list(settings.data_dir.glob("encryption*")) == []


def test_a_restore_undoes_no_erasure_and_no_revocation(database, observation, tmp_path):
    fill(database, observation)
    subjects, keys, events = SubjectStore(database), KeyStore(database), EventStore(database)
    keys.make_first()
    leaked = keys.create("leaked", Role.ADMIN, "tester").key
    enrol(database, "bo", observation(2, 1))
    backup.back_up(database, tmp_path / "backup")
    saved = (tmp_path / "backup").read_bytes()
    key_text = database.keyring.file.read_text().strip()
    assert not any(
        secret in saved for secret in (key_text.encode(), bytes.fromhex(key_text), b"-secret", b"pixels.npy")
    )

    subjects.delete("ann", False, "tester")
    erased_walk, kept_walk = subjects.walks_of(subjects.get("bo"))
    subjects.delete_walk("bo", False, erased_walk.key, "tester")
    keys.revoke("leaked", "tester")
    later_key = keys.reset_first().key
    WebhookStore(database).delete(WebhookStore(database).all()[0].id, "tester")
    enrol(database, "later", observation(3))
    later_event = add_event(events, observation(3)).id
    actions = [entry.action for entry in AuditLog(database).newest(None, None)]

    assert restore(database, tmp_path / "backup", database.codec).subjects == 1
    assert [subject.id for subject in subjects.page(False, "", 9)] == ["bo"]
    assert [walk.key for walk in subjects.walks_of(subjects.get("bo"))] == [kept_walk.key]
    assert keys.holder(leaked.encode()) is None and keys.holder(later_key.encode())
    assert count(database, tables.previews) == count(database, tables.webhooks) == count(database, tables.outbox) == 0
    assert [entry.action for entry in AuditLog(database).newest(None, None)] == ["backup.restore", *actions]
    assert add_event(events, observation(3)).id > later_event


def test_a_restore_revives_no_rejected_preview(database, observation, tmp_path):
    events, ann = EventStore(database), enrol(database, "ann", observation(1))
    backup.back_up(database, tmp_path / "earlier")
    logged, unlogged, kept = (add_event(events, observation(1), ann.key).id for _ in range(3))
    backup.back_up(database, tmp_path / "backup")

    events.review(unlogged, "rejected", "tester")
    AuditLog(database).expire(before=2**32)
    restore(database, tmp_path / "backup", database.codec)
    assert (events.get(unlogged).review, events.preview(unlogged)) == ("rejected", None)

    events.review(logged, "rejected", "tester")
    restore(database, tmp_path / "earlier", database.codec)
    restore(database, tmp_path / "backup", database.codec)
    assert (events.get(logged).review, events.preview(logged)) == ("rejected", None)
    assert_shows_a_walk(events.preview(kept))


def test_a_restore_starts_no_camera_that_was_stopped(database, tmp_path):
    cameras = CameraStore(database)
    for camera in ("running", "paused", "removed", "removed long ago", "added again"):
        cameras.add(CameraConfig(id=camera, url="a.mp4"), 9, "tester")
    backup.back_up(database, tmp_path / "backup")
    cameras.delete("removed long ago", "tester")
    AuditLog(database).expire(before=2**32)
    cameras.change("paused", CameraChange(paused=True), lambda _: None, "tester")
    cameras.delete("removed", "tester")
    cameras.delete("added again", "tester")
    cameras.add(CameraConfig(id="added again", url="b.mp4"), 9, "tester")

    withheld = restore(database, tmp_path / "backup", database.codec)
    paused = {camera: config.paused for camera, config in cameras.plan().configs.items()}
    assert paused == {"running": False, "added again": False, "paused": True, "removed long ago": True}
    assert (withheld.removed_cameras, withheld.paused_cameras) == (["removed"], ["paused", "removed long ago"])


def test_a_new_site_keeps_the_backups_key_and_reuses_no_event_id(database, new_database, observation, tmp_path):
    events = EventStore(database)
    expired = [add_event(events, observation(1)).id for _ in range(3)]
    events.expire(before=2**32)
    backup.back_up(database, tmp_path / "backup")
    new = {"data_dir": tmp_path / "new", **new_database()}
    done = run_cli("restore", tmp_path / "backup", "--key-file", database.keyring.file, **new)
    with closing(Database(Settings(**new, encryption_key_file=database.keyring.file))) as restored:
        assert add_event(EventStore(restored), observation(1)).id > max(expired)
    assert "which is the backup's key" in done.stdout


def test_a_backup_of_sqlite_moves_to_a_new_database(database, observation, tmp_path):
    with closing(Database(Settings(data_dir=tmp_path / "old"))) as old:
        fill(old, observation)
        key = KeyStore(old).make_first().key
        backup.back_up(old, tmp_path / "backup")
        restore(database, tmp_path / "backup", old.codec)
        assert CameraStore(database).plan().configs == CameraStore(old).plan().configs
        assert EventStore(database).find(EventQuery()) == EventStore(old).find(EventQuery()) != []
    assert EventStore(database).preview(1) == decode_preview(encode_preview(observation(1, 2).preview))
    assert add_event(EventStore(database), observation(3)).id == 2
    assert KeyStore(database).holder(key.encode()).name == "admin"
    with closing(Gallery(SubjectStore(database), "elda")) as gallery:
        model = gallery.model()
    scored = model.recogniser.score(observation(1, 2).signature)
    assert model.snapshot.identities[model.recogniser.identify([scored], 0.01, 1).subject].id == "ann"


def test_a_backup_taken_during_writes_holds_whole_subjects(database, observation, tmp_path):
    def write():
        for number in range(40):
            enrol(database, f"{number}", *walks)

    walks, writer = (observation(1), observation(1, 1)), threading.Thread(target=write)
    enrol(database, "first", *walks)
    writer.start()
    for number in range(3):
        backup.back_up(database, tmp_path / f"backup-{number}")
        with backup.opened(tmp_path / f"backup-{number}") as saved:
            people, own = (len(saved.execute(sa.select(each.c.key)).all()) for each in (tables.subjects, tables.walks))
        assert own == 2 * people > 0
    writer.join()


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"text " * 999, lambda data: data[: len(data) // 2]])
def test_what_is_not_a_whole_backup_is_refused(database, observation, tmp_path, spoil):
    enrol(database, "ann", observation(1))
    backup.back_up(database, file := tmp_path / "backup")
    with pytest.raises(InputError, match="exists already"):
        backup.back_up(database, file)
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(InputError, match="not a gaitwatch backup"):
        restore(database, file, database.codec)
    assert count(database, tables.walks) == 1


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE previews SET image = zeroblob(99)",
        "UPDATE walks SET outlines = x'01'",
        "UPDATE events SET walk = replace(walk, 'camera', 'cbmera')",
        "UPDATE events SET subject_key = 'nobody'",
        "PRAGMA writable_schema=ON; UPDATE sqlite_master SET sql = replace(sql, '(time)', '(camera)')",
    ],
)
def test_a_backup_that_is_damaged_within_changes_nothing(database, observation, tmp_path, damage):
    fill(database, observation)
    backup.back_up(database, file := tmp_path / "backup")
    with closing(sqlite3.connect(file)) as saved:
        saved.executescript(damage)
    before = sealed_values(database)
    with pytest.raises(InputError, match="damaged"):
        restore(database, file, database.codec)
    assert sealed_values(database) == before and not list(tmp_path.rglob("*unfinished*"))


def test_walks_that_share_a_commit_are_stored_as_if_one_by_one(database, observation):
    def seen(camera, track, walk_id):
        return CameraObservation(camera, replace(observation(1, 2), track=track), began_at, walk_id)

    for walker in (1, 2, 3):
        enrol(database, f"{walker}", observation(walker), observation(walker, 1))
    began_at, cameras = time.time(), {name: CameraConfig(id=name, url="a.mp4") for name in ("door", "gate")}
    batch = [seen("door", 1, "a"), seen("door", 1, "a"), seen("door", 2, "beside"), seen("gate", 2, "elsewhere")]
    with closing(Gallery(SubjectStore(database), "elda")) as gallery:
        matcher = LiveMatcher(gallery, Sources(SourceStore(database)), events := EventStore(database))
        stored = matcher.decide(cameras, batch)
        (late,) = matcher.decide(cameras, [*batch, seen("gate", 3, "late")])
    assert [event.reason for event in (*stored, late)] == [None, Doubt.NAME_TAKEN] * 2
    assert [(each.id, each.camera) for each in events.find(EventQuery())] == [
        (each.id, each.camera) for each in (*stored, late)
    ]
    assert count(database, tables.previews) == count(database, tables.kept_walks) == 2


def test_events_are_stored_once_filtered_and_expired_with_their_previews(database, observation):
    events, ann, now = EventStore(database), enrol(database, "ann", observation(1)), datetime.now(UTC)
    old = add_event(events, observation(1), ann.key, time=now - timedelta(days=40), walk_id="first").id
    assert add_event(events, observation(1), ann.key, walk_id="first") is None
    assert add_event(events, observation(1), "deleted meanwhile") is None
    stranger, recent = (
        add_event(events, observation(2), camera="gate").id,
        add_event(events, observation(1), ann.key).id,
    )
    events.review(old, "confirmed", "tester")

    def found(**query):
        return [event.id for event in events.find(EventQuery(**query))]

    assert found(order="newest", after=recent) == [stranger, old]
    assert found(camera="gate") == found(decision="unknown") == [stranger]
    assert found(subject="ann", since=now) == found(review="pending") == [recent]
    assert found(until=now.replace(tzinfo=None)) == found(review="confirmed") == [old]
    assert events.preview(stranger) is None and count(database, tables.previews) == 2
    assert [events.expire(now.timestamp()) for _ in range(2)] == [True, False]
    assert found() == [stranger, recent] and count(database, tables.previews) == 1


@given(st.binary(max_size=200), st.text(max_size=9), st.integers(8, 10**6))
def test_a_sealed_value_opens_only_unchanged_and_in_its_place(plain, place, bit):
    codec = Codec.from_text(new_key_text())
    sealed = bytearray(codec.seal(plain, place))
    assert codec.open(bytes(sealed), place) == plain
    with pytest.raises(InvalidTag):
        codec.open(bytes(sealed), place + "x")
    sealed[1 + bit // 8 % (len(sealed) - 1)] ^= 1 << bit % 8
    with pytest.raises(InvalidTag):
        codec.open(bytes(sealed), place)


def test_the_stored_format_keeps_every_field_of_an_event(database, observation):
    events = EventStore(database)
    added = add_event(events, observation(1), enrol(database, "ann", observation(1)).key)
    assert events.get(added.id).model_dump_json() == added.model_dump_json()
    from_elsewhere = {
        "id",
        "review",
        "final",
        "name",
        "preview",
        "reviewed_by",
        "kept_until",
        "taught",
        "recording_url",
    }
    assert Event.model_fields.keys() - from_elsewhere == set(EventDocument.__struct_fields__)
