"""Every data folder that an earlier format wrote must open, whole. Never remake one to get a test to pass."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from gaitwatch.settings import Settings
from gaitwatch.storage.cameras import CameraStore
from gaitwatch.storage.database import Database
from gaitwatch.storage.formats import FORMAT, stored_format
from harness.answers import assert_shows_a_walk
from harness.service import Service

FOLDERS = sorted(file.parent for file in Path(__file__).parents[1].joinpath("formats").glob("*/gaitwatch.db"))
FOR_EVER_DAYS = 10**6


def test_the_present_format_has_a_folder(tmp_path):
    with closing(Database(Settings(data_dir=tmp_path))) as database, database.read() as connection:
        assert stored_format(connection) == FORMAT in [folder.name for folder in FOLDERS]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_folder_opens_whole(folder, tmp_path, clip):
    shutil.copytree(folder, tmp_path / "data")
    with Service(tmp_path, admin_key="", event_days=FOR_EVER_DAYS, audit_days=FOR_EVER_DAYS) as service:
        service.http.headers["X-API-Key"] = (folder / "admin-key.txt").read_text().strip()
        subjects = service.get("/admin/subjects")["items"]
        assert {each["id"]: each["name"] for each in subjects} == {"one": "Walker One", "Zoë": None}
        assert service.get("/admin/calibration/people/extra")["walk_count"] == 1
        assert_shows_a_walk(service.get("/admin/subjects/one/walks")["items"][0]["preview"])
        assert [service.identify(clip(walker, 2))["walks"][0]["subject"] for walker in (1, 2, 3)] == [
            "one",
            "Zoë",
            None,
        ]
        (event,) = service.events(decision="match", subject="one", camera="door")
        assert subjects[0]["sources"] == ({} if folder.name in "12" else {"door": 1})
        if folder.name != "1":
            assert event["review"] == "confirmed"
            assert_shows_a_walk(service.http.get(f"/events/{event['id']}/preview").content)
            assert [key["role"] for key in service.get("/admin/keys")["items"]] == ["admin", "operator"]
            assert [(each["subjects"], each["pending"]) for each in service.get("/admin/webhooks")["items"]] == [
                (["one"], 1)
            ]
            assert len(service.get("/admin/audit", action="subject.delete")["items"]) == 1
    with closing(Database(Settings(data_dir=service.data_dir))) as database:
        camera = CameraStore(database).plan().configs["door"]
    assert (camera.far, camera.username, camera.password, camera.paused) == (0.05, "viewer", "fixture", True)
