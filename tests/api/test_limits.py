import select
import socket
import subprocess
import tempfile
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from harness import crashes, fuzz
from harness.answers import assert_problem
from harness.datasets import ffmpeg
from harness.service import Service


def png(mask):
    return cv2.imencode(".png", mask)[1].tobytes()


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members:
            archive.writestr(name, data)
    return path


def crowd(step):
    mask = np.zeros((720, 1280), np.uint8)
    for row, column in np.ndindex(3, 10):
        mask[30 + 240 * row :][:110, 20 + 120 * column + step :][:, :28] = 255
    return png(mask)


@pytest.mark.needs("ffmpeg")
def test_each_limit_is_named(service, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=s=32x32:r=1/60:d=3700", tmp_path / "long.mp4")
    ffmpeg("-f", "lavfi", "-i", "color=s=5000x3000:d=0.04", "-preset", "ultrafast", tmp_path / "wide.mp4")
    cases = [
        (tmp_path / "long.mp4", "too_long", "60 minutes"),
        (tmp_path / "wide.mp4", "unsupported_frame_size", "4096×3072"),
        (
            zipped(tmp_path / "a.zip", [("1.png", png(np.zeros((9000, 9000), np.uint8)))]),
            "unsupported_frame_size",
            "4096",
        ),
        (zipped(tmp_path / "b.zip", ((f"{number}.png", b"") for number in range(3601))), "too_long", "3,600 frames"),
        (
            zipped(tmp_path / "c.zip", ((f"{step}.png", crowd(step)) for step in range(50))),
            "too_many_people",
            "24 people",
        ),
    ]
    for file, code, limit in cases:
        answer = service.upload("/identify", file, input="silhouettes", fps=1 if code == "too_long" else 25)
        assert_problem(answer, 422, code)
        assert limit in answer.json()["detail"]
    assert_problem(service.upload("/identify", tmp_path / "c.zip"), 422, "masks_as_video")


@pytest.mark.parametrize(
    "text",
    ["#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {url}\n"],
)
def test_an_upload_opens_no_connection_and_no_other_file(service, clip, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for url in (f"http://127.0.0.1:{listener.getsockname()[1]}/a.ts", clip(1)):
            answer = service.http.post("/identify", files={"file": ("list.m3u8", text.format(url=url).encode())})
            assert_problem(answer, 422, "not_a_video")
        assert select.select([listener], [], [], 0)[0] == []


def test_kill_9_during_writes_loses_nothing_that_was_acknowledged(tmp_path):
    assert crashes.run(tmp_path, rounds=2)["acknowledged"] > 0


def test_a_full_disk_is_named_and_loses_nothing(tmp_path, clip, request):
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("needs a mount namespace, for a small disk")
    disk = Path(tempfile.mkdtemp())  # a short path, since the service keeps a socket in TMPDIR
    request.addfinalizer(disk.rmdir)
    mounting = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m none "$0" && TMPDIR="$0" exec "$@"', str(disk)]
    with Service(tmp_path, under=mounting, data_dir=disk / "data") as service:
        service.enrol("one", clip(1))
        large = tmp_path / "large.mp4"
        large.write_bytes(bytes(9 * 2**20))
        assert_problem(service.upload("/identify", large), 507, "disk_full")

        filler = Path(f"/proc/{service.process.pid}/root{disk}/filler")
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(9 * 2**20))
        assert_problem(service.upload("/admin/subjects/two/clips", clip(2)), 507, "disk_full")
        assert [subject["id"] for subject in service.get("/admin/subjects")["items"]] == ["one"]
        filler.unlink()
        service.enrol("two", clip(2))
        assert [service.identify(clip(walker, 2))["walks"][0]["subject"] for walker in (1, 2)] == ["one", "two"]


@pytest.mark.needs("ffmpeg")
def test_mutated_uploads_get_no_5xx(service, tmp_path):
    statuses = fuzz.mutate_uploads(service, tmp_path, 80)
    assert statuses[200] and statuses[422]


@pytest.mark.needs("postgres")
def test_schemathesis_finds_no_5xx(tmp_path, postgres):
    """On the database that is stricter about values."""
    with Service(tmp_path, database_url=postgres.new_database()) as service:
        fuzz.run_schemathesis(service, tmp_path, examples=4)
        assert service.get("/admin/audit", action="camera.test")["items"]
