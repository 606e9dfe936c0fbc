"""What real cameras and restreamers do, watched at the same time by a service that is told to use a proxy."""

import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest

from gaitwatch.cameras import receiver
from gaitwatch.cameras.messages import WorkerConfig
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.vision.zones import EVERYWHERE
from harness import mock_cameras as mock
from harness.datasets import ffmpeg
from harness.service import Service, wait_for

pytestmark = pytest.mark.needs("ffmpeg", "openssl")

LONG_PASSWORD = "!" * 50  # 150 bytes in a URL


@pytest.fixture(scope="module")
def site(tmp_path_factory, clip):
    folder, walk = tmp_path_factory.mktemp("quirks"), clip(2, day=2)
    small, one_key, flv = folder / "small.mp4", folder / "one-key.mp4", folder / "with-sound.flv"
    encoding = ["-vf", "scale=160:90", "-preset", "ultrafast"]
    ffmpeg("-i", walk, *encoding, "-g", 25, small)
    ffmpeg("-stream_loop", 4, "-i", walk, "-t", 30, *encoding, "-g", 750, one_key)
    ffmpeg("-stream_loop", 9, "-i", walk, "-f", "lavfi", "-i", "sine", "-t", 70, "-c:v", "copy", "-c:a", "aac", flv)
    ffmpeg("-i", walk, "-vf", "scale=320:270,setsar=3/2", "-preset", "ultrafast", "-g", 25, folder / "squeezed.mp4")
    ffmpeg("-i", small, "-c", "copy", folder / "other.mkv")
    tls, proxied = mock.self_signed(folder), []
    with ExitStack() as stack:

        def mocked(serve, scheme="rtsp"):
            camera = mock.MockCamera(serve, tls if scheme.endswith("s") else None)
            return f"{scheme}://127.0.0.1:{stack.enter_context(camera).port}"

        proxy = mocked(lambda reader, _: proxied.append(mock.read_request(reader)), "http")
        service = stack.enter_context(Service(folder, under=["env", f"http_proxy={proxy}", "no_proxy="]))
        service.proxied = proxied
        service.cameras = {
            "rare-keys": {"url": mocked(mock.rtsp(one_key, first_frame=750 - 15 * mock.FPS))},
            "squeezed": {"url": mocked(mock.rtsp(folder / "squeezed.mp4", first_frame=51))},
            "slow-start": {"url": mocked(mock.late(mock.rtsp(small), 6))},
            "flv": {"url": mocked(mock.download(flv, 70), "http")},
            "mjpeg-30": {"url": mocked(mock.mjpeg(small, fps=30), "http")},
            "https": {"url": mocked(mock.mjpeg(small), "https")},
            "rtsps": {"url": mocked(mock.rtsp(small), "rtsps")},
            "busy": {"url": mocked(mock.rtsp(small, setup="453 Not Enough Bandwidth"))},
            "forgetful": {"url": mocked(mock.rtsp(small, setup="454 Session Not Found"))},
            "matroska": {"url": mocked(mock.download(folder / "other.mkv"), "http")},
            "long-login": {
                "url": mocked(mock.rtsp(small, login=f"admin:{LONG_PASSWORD}")),
                "username": "admin",
                "password": LONG_PASSWORD,
            },
        }
        for camera, config in service.cameras.items():
            service.add_camera(camera, **config)
        yield service
    assert "Traceback" not in service.log


def probe(site, camera):
    return site.http.post("/admin/camera-tests", json=site.cameras[camera]).json()


def test_a_wait_for_a_key_frame_is_called_that_and_ends(site):
    assert probe(site, "rare-keys")["code"] == "no_key_frame"
    status = site.await_state("rare-keys", "online")
    assert "no key frame" in status["last_error"] and status["reconnects"] == 0


@pytest.mark.parametrize("camera", ["slow-start", "flv", "mjpeg-30", "https", "rtsps"])
def test_it_comes_online_at_the_first_try_and_keeps_its_frames(site, camera):
    status = site.await_state(camera, "online", 15)
    assert status["last_error"] is None
    assert status["dropped_frames"] < 5  # on a busy machine, each skip over an empty scene costs one


def test_mjpeg_and_flv_keep_their_own_time(site):
    assert probe(site, "mjpeg-30")["fps"] == pytest.approx(30, rel=0.5)
    assert probe(site, "flv")["fps"] == 25
    assert wait_for(lambda: site.events(camera="flv"))[0]["cycles"] >= 2


def test_a_camera_that_is_joined_between_key_frames_has_its_true_shape(site):
    assert probe(site, "squeezed")["width"] == 480


def test_no_stream_goes_through_the_proxy(site):
    assert [probe(site, camera).get("width") for camera in ("mjpeg-30", "https", "rtsps")] == [160] * 3
    assert site.proxied == []


@pytest.mark.parametrize(
    ("camera", "code", "words"),
    [
        ("busy", "camera_busy", "too many viewers"),
        ("forgetful", "stream_refused", "status 454"),
        ("matroska", "not_a_camera", "not RTSP, MJPEG or FLV"),
        ("long-login", "login_too_long", "shorter password"),
    ],
)
def test_a_refusal_names_its_cause(site, camera, code, words):
    assert words in site.await_state(camera, "offline")["error"]
    assert probe(site, camera)["code"] == code


@pytest.mark.parametrize("digests", [["MD5"], ["SHA-256"], ["MD5", "SHA-256"]], ids=" or ".join)
def test_a_digest_login_works(site, clip, digests):
    with mock.MockCamera(mock.rtsp(clip(2, day=2), login="admin:right", digests=digests)) as camera:
        url = f"rtsp://admin:{{}}@127.0.0.1:{camera.port}/video"
        right, wrong = (site.http.post("/admin/camera-tests", json={"url": url.format(it)}) for it in ("right", "no"))
    assert (right.json().get("width"), wrong.json()["code"]) == (480, "wrong_password")


def test_a_wrong_login_is_tried_twice_and_then_hourly(clip, monkeypatch):
    clock_s, logins_s = [0.0], []
    locked = mock.rtsp(clip(1), login="admin:right")

    def serve(reader, writer):
        def readline():
            line = reader.readline()
            if line.startswith(b"Authorization"):
                logins_s.append(clock_s[0])
            return line

        locked(SimpleNamespace(readline=readline), writer)

    def sleep(pause_s):
        clock_s[0] += pause_s
        if clock_s[0] > 2.5 * 3600:
            raise SystemExit

    monkeypatch.setattr(receiver, "time", SimpleNamespace(monotonic=time.monotonic, sleep=sleep))
    with mock.MockCamera(serve) as camera, suppress(SystemExit):
        task = WorkerConfig(f"rtsp://admin:wrong@127.0.0.1:{camera.port}", "tcp", False, EVERYWHERE)
        (watcher := receiver.Receiver(task, Pipeline())).run()
    assert [round(at_s / 3600, 1) for at_s in logins_s] == [0, 0, 1, 2]
    assert "Wrong password" in watcher.error.message and "hourly" in watcher.error.message


def test_an_edit_has_a_refused_login_tried_at_once(site, clip):
    with mock.MockCamera(mock.rtsp(clip(1), login="admin:right")) as camera:
        site.add_camera("locked", f"rtsp://admin:wrong@127.0.0.1:{camera.port}")
        assert "when the camera is edited" in site.await_state("locked", "offline")["error"]
        site.http.patch("/admin/cameras/locked", json={"password": "right"}).raise_for_status()
        site.await_state("locked", "online", 10)
