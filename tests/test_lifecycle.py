import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.service import Service, wait_for
from gaitwatch.errors import InputError
from gaitwatch.gait.observation import observe_recording
from gaitwatch.inputs import Input
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import SubjectStore
from gaitwatch.storage.tables import metadata, walks


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_everything_survives_kill_9_and_the_workers_do_not(tmp_path, clip):
    with Service(tmp_path, admin_key="") as service:
        key = re.search(r"once: (\S+)", service.log)[1]
        assert service.http.get("/cameras").status_code == 401
        service.http.headers["X-API-Key"] = key
        assert service.identify(clip(1))["walks"][0]["reason"] == "nobody_enrolled"
        service.enrol("one", clip(1, 0), clip(1, 1))
        before = service.identify(clip(1, 2))
        assert before["walks"][0]["subject"] == "one"
        assert service.identify(clip(4))["walks"][0]["decision"] == "unknown"
        shutil.copy(clip(1, 2), service.media / "door.mp4")
        service.add_camera("door", "door.mp4", far=0.05, password="camera-secret")
        events = wait_for(service.events)
        workers = service.processes()[1:]
        service.process.kill()
        wait_for(lambda: all(map(has_ended, workers)), 10)

    stored = b"".join(file.read_bytes() for file in service.data_dir.glob("gaitwatch.db*"))
    assert key.encode() not in stored and b"camera-secret" not in stored and b"pixels.npy" not in stored
    with Service(tmp_path, admin_key="") as service:
        assert key not in service.log
        service.http.headers["X-API-Key"] = key
        assert service.events()[:1] == events
        assert service.identify(clip(1, 2)) == before
        assert service.camera("door")["far"] == 0.05
        service.http.delete("/admin/subjects/one")
        assert service.events(subject="one") == []
        assert events[0]["id"] not in [event["id"] for event in service.events()]


def test_the_demo_keeps_its_word(tmp_path):
    with Service(tmp_path, ["demo"], admin_key="") as demo:
        wait_for(lambda: "Ctrl-C" in demo.log)
        assert "rendered" in demo.log
        demo.http.headers["X-API-Key"] = re.search(r"Key: +(\S+)", demo.log)[1]
        probe = re.search(r"file=@(\S+)", demo.log)[1]
        if shutil.which("curl"):
            line = re.search(r"curl .*identify", demo.log)[0]
            assert '"subject":"walker-1"' in subprocess.run(line, shell=True, capture_output=True, text=True).stdout
        events = wait_for(lambda: len(found := demo.events()) >= 2 and found, 40)
        assert [event["subject"] for event in events[:2]] == ["walker-1", None]
    assert not Path(probe).exists()


def test_the_migrations_build_the_schema(tmp_path):
    with closing(Database(tmp_path)) as database, database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_signatures_of_another_model_are_recomputed_from_the_outlines(tmp_path, clip):
    (walk,) = observe_recording(clip(1), Input.VIDEO, 0, keep_outlines=True).walks
    with closing(Database(tmp_path)) as database:
        store = SubjectStore(database)
        store.add_walks("one", False, [walk])
        assert store.refresh_signatures() == 0
        with database.write() as connection:
            connection.execute(walks.update().values(model="older", signature=b"of no use now"))
        assert store.refresh_signatures() == 1
        ((_, signature),) = store.signatures()
    np.testing.assert_allclose(signature.rows, walk.signature.rows, atol=1e-5)


def test_a_folder_in_use_is_refused(tmp_path):
    with closing(Database(tmp_path)), pytest.raises(InputError, match="Another gaitwatch"):
        Database(tmp_path)


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_text("ab" * 32)])
def test_a_wrong_or_missing_encryption_key_stops_the_start_and_changes_nothing(tmp_path, spoil):
    Database(tmp_path).close()
    assert (tmp_path / "encryption.key").stat().st_mode & 0o077 == 0
    spoil(tmp_path / "encryption.key")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match="not the key of this database"):
        Database(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_newer_format_is_refused(tmp_path):
    Database(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "gaitwatch.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(InputError, match="newer gaitwatch"):
        Database(tmp_path)
