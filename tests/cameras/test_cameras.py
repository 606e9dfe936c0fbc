import json
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import cv2
import pytest

from gaitwatch.synthetic.film import Crossing, Walker, film
from harness.answers import assert_shows_a_walk
from harness.datasets import ffmpeg
from harness.rtsp import MediaMTX, Publisher
from harness.service import wait_for

RECOVERY_S = 10
TOP_HALF = [[0, 0], [1, 0], [1, 0.5], [0, 0.5]]
WHOLE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def test_what_cameras_report_and_to_whom(service, clip, two_at_once, tmp_path):
    messages, only_two = service.listen(), service.listen(subject="two")
    standing = [Crossing(Walker.numbered(1), middle_s, depth=-3) for middle_s in (1.3, 3.5, 5.7)]
    too_near = film(tmp_path / "near.mp4", standing, 7.5)
    began = time.time()
    service.replay("door", clip(2, day=2), far=0.05)
    service.replay("pair", two_at_once)
    service.replay("near", too_near)
    service.replay("ignored", clip(2, day=2), ignore=[WHOLE])
    service.replay("elsewhere", clip(2, day=2), watch=[TOP_HALF])
    for camera in ("door", "pair", "near", "ignored", "elsewhere"):
        assert "end" in service.await_state(camera, "offline")["error"]

    door = [message for message in messages if message["camera"] == "door"]
    assert [each["state"] for each in door if each["type"] == "camera"] == ["connecting", "online", "offline"]
    first, *_, final = [each for each in door if each["type"] != "camera"]
    assert (first["type"], first["cycles"], first["id"], first["final"]) == ("provisional", 1, None, False)
    assert (final["type"], final["subject"], final["far"]) == ("walk", "two", 0.05)
    assert first["threshold"] > final["threshold"]
    assert 0 <= datetime.fromisoformat(final["time"]).timestamp() - began - final["start_s"] < 3
    assert [event["id"] for event in service.events(camera="door")] == [final["id"]]
    assert {message["subject"] for message in only_two} == {"two"}

    resumed = service.listen(last_event_id=final["id"] - 1, camera="door")
    assert [message["id"] for message in wait_for(lambda: resumed)] == [final["id"]]
    assert final["id"] not in [event["id"] for event in service.events(after=final["id"])]

    status = service.camera("door")
    assert (status["people"], status["walks"], status["warnings"]) == (1, 1, [])
    assert status["false_matches_per_day"] == pytest.approx(0.05 * 24 * 60)
    assert sorted(event["decision"] for event in service.events(camera="pair")) == ["inconclusive", "match"]
    assert service.camera("ignored")["people"] == service.camera("elsewhere")["people"] == 0
    near = service.camera("near")
    assert (near["walks"], near["skipped"]) == (0, {"cut_off": 3})
    assert "Move the camera back" in near["warnings"][0]["advice"]


@pytest.mark.both_databases
def test_enrolment_from_a_camera_waits_for_confirmation(service, clip):
    service.replay("gate", clip(4, day=0), loop=True)
    started = service.http.post("/admin/captures", json={"subject": "four", "camera": "gate", "walks": 1})
    path = f"/admin/captures/{started.json()['id']}"
    wait_for(lambda: service.http.get(path).json()["walks"])
    assert service.http.get("/admin/subjects/four").status_code == 404
    assert_shows_a_walk(service.get(path)["walks"][0]["preview"])
    assert service.http.post(f"{path}/confirmation", json={"walks": [1]}).status_code == 404
    assert service.http.post(f"{path}/confirmation", json={"walks": [0]}).json()["walk_count"] == 1
    assert service.identify(clip(4, day=2))["walks"][0]["subject"] == "four"
    assert service.http.get(path).status_code == 404


def test_cameras_are_managed_from_the_command_line(service, clip, tmp_path):
    shutil.copy(clip(1), service.media / "a walk.mp4")
    assert "h264, 480×270, 25.0 fps" in service.cli("cameras", "test", "a walk.mp4").stdout
    added = service.cli("cameras", "add", "[b]hall", "a walk.mp4", "--loop", "--username", "me", camera_password="x")
    assert "[b]hall" in added.stdout
    service.await_state("[b]hall", "online")
    service.cli("cameras", "snapshot", "[b]hall", tmp_path / "now.jpg")
    assert cv2.imread(str(tmp_path / "now.jpg")).shape == (270, 480, 3)
    service.cli("cameras", "change", "[b]hall", "--far", "0.02", "--ignore", "0,0 1,0 1,0.5 0,0.5")
    service.cli("cameras", "pause", "[b]hall")
    (status,) = json.loads(service.cli("cameras", "list", "--json").stdout)["items"]
    assert (status["state"], status["far"], status["ignore"], status["loop"]) == ("paused", 0.02, [TOP_HALF], True)
    service.cli("cameras", "resume", "[b]hall")
    service.await_state("[b]hall", "online")
    assert service.cli("cameras", "remove", "[b]hall").returncode == 0
    gone = service.cli("cameras", "remove", "[b]hall")
    assert (gone.returncode, gone.stderr) == (1, "gaitwatch: There is no camera '[b]hall'.\n")
    assert "lowest supported FAR: 1%" in service.cli("calibration").stdout


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("ftp://127.0.0.1/video", "unsupported_scheme"),
        ("concat:a.mp4|b.mp4", "unsupported_scheme"),
        ("../gaitwatch.db", "outside_media_folder"),
        ("file://{data}/gaitwatch.db", "outside_media_folder"),
        ("link.mp4", "outside_media_folder"),
        ("127.0.0.1/stream", "bad_camera_url"),
        ("localhost:554/stream", "bad_camera_url"),
        ("rtsp:///video", "bad_camera_url"),
        ("rtsp://127.0.0.1:1/stream@127.0.0.1", "invalid_request"),
    ],
)
def test_other_sources_are_refused_by_name(service, url, code):
    (service.media / "link.mp4").unlink(missing_ok=True)
    (service.media / "link.mp4").symlink_to(service.data_dir / "gaitwatch.db")
    answer = service.http.post("/admin/cameras", json={"id": "bad", "url": url.format(data=service.data_dir)})
    assert (answer.status_code, answer.json()["code"]) == (422, code)
    assert service.http.get("/cameras").json()["items"] == []


@pytest.mark.needs("ffmpeg", "mediamtx")
def test_a_camera_comes_back_from_every_outage(service, clip, tmp_path):
    ffmpeg(
        "-i", clip(3, day=2), "-vf", "scale=640:360", "-preset", "veryfast", "-bf", 0, "-g", 25, tmp_path / "larger.mp4"
    )
    server = MediaMTX(tmp_path)

    def assert_goes_offline():
        service.await_state("yard", "offline", RECOVERY_S)

    def assert_recovers(subject):
        seen = len(service.events(camera="yard", subject=subject))
        service.await_state("yard", "online", RECOVERY_S)
        wait_for(lambda: len(service.events(camera="yard", subject=subject)) > seen, 15)

    service.add_camera("yard", server.url("yard"))
    assert_goes_offline()
    with server:
        with Publisher(clip(1, day=2), server.url("yard")):
            assert_recovers("one")
            server.process.send_signal(signal.SIGSTOP)
            assert_goes_offline()
            server.process.send_signal(signal.SIGCONT)
            assert_recovers("one")
            for fault in (signal.SIGKILL, signal.SIGSTOP):
                (worker,) = service.camera_workers()
                worker.send_signal(fault)
                assert_goes_offline()
                assert_recovers("one")
                assert not worker.is_running()
            server.kill()
            assert_goes_offline()
        server.start()
        with Publisher(tmp_path / "larger.mp4", server.url("yard")):
            assert_recovers("three")
    assert service.camera("yard")["reconnects"] >= 3


def test_a_camera_keeps_reporting_while_its_walk_waits_for_the_database(service, clip):
    service.replay("waiting", clip(2, day=2), loop=True)
    with closing(sqlite3.connect(service.data_dir / "gaitwatch.db")) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        status = wait_for(lambda: (now := service.camera("waiting"))["walks"] and now)
        wait_for(lambda: service.camera("waiting")["last_frame_at"] > status["last_frame_at"], 3)
        assert service.events(camera="waiting") == []
    assert wait_for(lambda: service.events(camera="waiting"))[0]["subject"] == "two"


def test_a_camera_that_falls_behind_catches_up_and_says_so(service, tmp_path):
    before = set(service.processes())
    service.replay("slow", film(tmp_path / "empty.mp4", [], 12))
    service.await_state("slow", "online")
    (worker,) = set(service.processes()) - before
    worker.suspend()
    time.sleep(3)
    worker.resume()
    status = wait_for(
        lambda: (now := service.camera("slow"))["idle_frames_shed"] > 40 and now["lag_s"] < 0.5 and now, 5
    )
    # The first frame after a gap is withheld, until the next shows that its time is no stray.
    assert status["dropped_frames"] <= 2 and status["reconnects"] == 0
    assert [warning["code"] for warning in status["warnings"]] == ["overloaded"]
