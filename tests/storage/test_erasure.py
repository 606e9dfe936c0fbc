import io
import json
import sqlite3
import zipfile
from contextlib import ExitStack, closing

import numpy as np
import pytest

from gaitwatch.embedding.signature import Signature
from gaitwatch.settings import Settings
from gaitwatch.storage import scrubbing
from gaitwatch.storage.database import Database
from gaitwatch.storage.preview_format import encode_preview
from gaitwatch.storage.subjects import SubjectStore
from harness.answers import assert_problem, assert_shows_a_walk
from harness.service import Service, wait_for
from harness.site_parts import bytes_in, enrol, pieces, sealed_values

ID, NAME = "zoe-7f3a", "Zoë O'Neil-李"


def test_an_erased_subject_leaves_no_trace_and_a_passer_by_never_left_one(tmp_path, clip):
    with Service(tmp_path) as service, closing(Database(Settings(data_dir=service.data_dir), "beside")) as database:
        for walker in (2, 3, 5):
            service.enrol(f"other {walker}", clip(walker))
        for camera, walker in (("door", 1), ("gate", 4)):
            service.replay(camera, clip(walker, 2), paused=True)
        service.http.post("/admin/webhooks", json={"url": "http://127.0.0.1:9/"}).raise_for_status()
        without_her = service.identify(clip(1, 2))
        service.enrol(ID, clip(1, 0), clip(1, 1))
        service.http.patch(f"/admin/subjects/{ID}", json={"name": NAME})
        service.upload("/verify", clip(1, 2), subject=ID)
        for camera in ("door", "gate"):
            service.http.patch(f"/admin/cameras/{camera}", json={"paused": False})
        wait_for(lambda: len(service.events()) == 2)
        ((match,), (stranger,)) = (service.events(camera=camera) for camera in ("door", "gate"))
        assert (match["subject"], match["name"], stranger["subject"]) == (ID, NAME, None)
        assert_shows_a_walk(preview := service.http.get(f"/events/{match['id']}/preview").content)
        assert_problem(service.http.get(f"/events/{stranger['id']}/preview"), 404, "no_preview")

        package = zipfile.ZipFile(io.BytesIO(service.http.get(f"/admin/subjects/{ID}/export").content))
        assert json.loads(package.read("subject.json"))["name"] == NAME
        assert package.read(f"events/{match['id']}.png") == preview
        assert b"other 2" not in b"".join(map(package.read, package.namelist()))
        actions = [json.loads(line)["action"] for line in package.read("audit.jsonl").splitlines()]
        assert actions == ["subject.enrol", "subject.rename", "verify", "subject.export"]
        hers = [package.read(name) for name in package.namelist() if name.endswith("outlines.npz")]
        hers.append(encode_preview(preview))
        signatures = (io.BytesIO(package.read(name)) for name in package.namelist() if name.endswith(".npy"))
        hers += [Signature(np.load(file)).to_bytes() for file in signatures]

        before = sealed_values(database)
        ciphertexts = [sealed for sealed, plain in before.items() if plain in hers]
        assert len(ciphertexts) == 7  # two for each enrolled walk and for the match's kept one, and its preview
        assert len(before) == 7 + 3 * 2 + 2 + 1  # hers, the others', cameras, a webhook
        stored = bytes_in(service.data_dir)
        assert NAME.encode() in stored and not any(plain[-40:] in stored for plain in hers)
        assert all(any(piece in stored for piece in pieces(sealed)) for sealed in ciphertexts)

        assert service.http.delete(f"/admin/subjects/{ID}").status_code == 204
        stored = bytes_in(service.data_dir) + service.log_file.read_bytes()
        traces = [ID.encode(), NAME.encode(), *(piece for sealed in ciphertexts for piece in pieces(sealed))]
        assert [trace for trace in traces if trace in stored] == []
        assert sealed_values(database) == {sealed: plain for sealed, plain in before.items() if plain not in hers}
        assert service.identify(clip(1, 2)) == without_her
        assert [event["id"] for event in service.events()] == [stranger["id"]]
        assert service.get("/admin/webhooks")["items"][0]["pending"] == 1
        assert (service.get("/status")["model"], service.get("/status")["erasure"]) == ("current", "complete")
        deletion = service.get("/admin/audit", action="subject.delete")["items"][0]
        assert (deletion["actor"], deletion["subject"], len(deletion["subject_ref"])) == ("admin", None, 32)


def plant_leftover(file, leftover):
    """Puts bytes where a rebuilt page would leave them: before the cells of the subjects' first page."""
    with closing(sqlite3.connect(file)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'subjects'").fetchone()
    with file.open("r+b") as raw:
        raw.seek((page - 1) * 4096 + 1001)
        raw.write(leftover)


@pytest.mark.parametrize("leftover", ["none", "id", "ciphertext", "after a restart"])
def test_a_large_database_is_cleared_of_what_secure_delete_misses(tmp_path, observation, monkeypatch, leftover):
    monkeypatch.setattr(scrubbing, "QUICK_SCRUB_BYTES", 0)
    settings, file = Settings(data_dir=tmp_path), tmp_path / "gaitwatch.db"
    with closing(Database(settings)) as database:
        enrol(database, "kept", observation(2))
        kept = sealed_values(database)
        enrol(database, ID, observation(1))
        trace = ID.encode() if leftover in ("none", "id") else min(sealed_values(database).keys() - kept.keys())[3:19]
    if leftover != "none":
        plant_leftover(file, trace)
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(settings)))
        SubjectStore(database).delete(ID, False, "tester")
        if leftover == "after a restart":
            database.close()
            database = stack.enter_context(closing(Database(settings)))
        size = file.stat().st_size
        assert database.needs_scrub and (trace in bytes_in(tmp_path)) == (leftover != "none")
        database.scrubber.scrub()
        assert not database.needs_scrub and trace not in bytes_in(tmp_path) and sealed_values(database) == kept
        was_rewritten = file.stat().st_size < size
        assert was_rewritten == (leftover not in ("none", "id"))
        SubjectStore(database).delete("kept", False, "tester")
        assert sealed_values(database) == {}  # the foreign keys are on again


@pytest.mark.both_databases
def test_one_walk_is_erased_alone(service, clip):
    service.enrol("new", clip(4), clip(5))
    first, second = service.get("/admin/subjects/new/walks")["items"]
    assert_shows_a_walk(first["preview"])
    assert_problem(service.http.delete(f"/admin/subjects/one/walks/{first['id']}"), 404, "walk_not_found")
    assert service.http.delete(f"/admin/subjects/new/walks/{first['id']}").status_code == 204
    assert [service.identify(clip(walker, 2))["walks"][0]["subject"] for walker in (4, 5)] == [None, "new"]
    service.http.delete(f"/admin/subjects/new/walks/{second['id']}")
    assert service.get("/admin/subjects/new")["walk_count"] == 0
    assert service.upload("/verify", clip(5), subject="new").json()["verified"] is False
    assert_problem(service.http.get("/subjects/new/preview"), 404, "no_preview")


def test_events_expire_by_themselves(tmp_path, clip):
    with Service(tmp_path, event_days=5 / 86400) as service:
        service.enrol("one", clip(1))
        service.replay("door", clip(1))
        (event,) = wait_for(service.events)
        wait_for(lambda: not service.events(), 15)
        assert_problem(service.http.get(f"/events/{event['id']}/preview"), 404, "no_preview")
