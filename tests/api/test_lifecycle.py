import re
import shutil

import psutil

from harness.service import Service, wait_for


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
