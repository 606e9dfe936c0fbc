"""Every kind of source and of fault, watched at the same time, since each plays at its own pace."""

import socket
import time
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from harness import mock_cameras as mock
from harness.datasets import ffmpeg
from harness.rtsp import MediaMTX, Publisher, free_port
from harness.service import Service, wait_for

pytestmark = pytest.mark.needs("ffmpeg", "mediamtx", "openssl")

PASSWORD = "s3cret@a:b/c#d%41 e"
WORKING = ["h264", "h265", "rtsp-mjpeg", "udp", "tls", "http-mjpeg", "login", "login-in-url", "wrap", "stray", "jump"]
HOURS = 5 * 3600 * mock.RTP_HZ


def free_udp_pair():
    while True:
        with socket.socket(type=socket.SOCK_DGRAM) as even, socket.socket(type=socket.SOCK_DGRAM) as odd:
            even.bind(("127.0.0.1", 0))
            if (port := even.getsockname()[1]) % 2 == 0:
                odd.bind(("127.0.0.1", port + 1))
                return port


@pytest.fixture(scope="module")
def site(tmp_path_factory, clip):
    folder, walk = tmp_path_factory.mktemp("sources"), clip(2, day=2)
    ffmpeg(
        "-i",
        walk,
        "-c:v",
        "libx265",
        "-preset",
        "ultrafast",
        "-crf",
        20,
        "-x265-params",
        "bframes=0:keyint=25:log-level=0",
        folder / "h265.mp4",
    )
    ffmpeg("-i", walk, "-c:v", "mjpeg", "-q:v", 4, "-huffman", "default", "-vf", "pad=480:272", folder / "mjpeg.mkv")
    mock.self_signed(folder)
    tls_port, rtp_port = free_port(), free_udp_pair()
    with ExitStack() as stack:
        service = stack.enter_context(Service(folder))
        for walker, subject in enumerate(("one", "two", "three"), 1):
            service.enrol(subject, clip(walker, 0), clip(walker, 1))
        tls = {"rtspsAddress": f"127.0.0.1:{tls_port}", "rtspServerKey": "key.pem", "rtspServerCert": "cert.pem"}
        server = stack.enter_context(MediaMTX(folder, rtspEncryption="optional", **tls))
        udp = {"rtpAddress": f"127.0.0.1:{rtp_port}", "rtcpAddress": f"127.0.0.1:{rtp_port + 1}"}
        udp_only = stack.enter_context(MediaMTX(folder, rtspTransports=["udp"], **udp))
        for path, file in (("h264", walk), ("h265", folder / "h265.mp4"), ("mjpeg", folder / "mjpeg.mkv")):
            stack.enter_context(Publisher(file, server.url(path)))
        stack.enter_context(Publisher(walk, udp_only.url("h264"), transport="udp"))

        def mocked(serve, scheme="rtsp"):
            return f"{scheme}://127.0.0.1:{stack.enter_context(mock.MockCamera(serve)).port}/video"

        locked = mocked(mock.rtsp(walk, login=f"admin:{PASSWORD}"))
        cameras = {
            "h264": {"url": server.url("h264")},
            "h265": {"url": server.url("h265")},
            "rtsp-mjpeg": {"url": server.url("mjpeg")},
            "udp": {"url": udp_only.url("h264"), "transport": "udp"},
            "tls": {"url": f"rtsps://127.0.0.1:{tls_port}/h264"},
            "http-mjpeg": {"url": mocked(mock.mjpeg(walk), "http") + "?password=s3cret"},
            "login": {"url": locked, "username": "admin", "password": PASSWORD},
            "login-in-url": {"url": locked.replace("//", f"//admin:{quote(PASSWORD, safe='@:/#')}@")},
            "wrap": {"url": mocked(mock.rtsp(walk, shift=lambda _: -mock.RTP_START - 3 * mock.RTP_HZ))},
            "stray": {"url": mocked(mock.rtsp(walk, shift=lambda index: HOURS * (index == 85)))},
            "jump": {"url": mocked(mock.rtsp(walk, shift=lambda index: -HOURS * (index >= 20)))},
            "wrong-password": {"url": locked, "username": "admin", "password": "s3cret-but-wrong"},
            "wrong-path": {"url": server.url("nothing")},
            "refused": {"url": f"rtsp://admin:s3cret@127.0.0.1:{free_port()}/video"},
            "silent": {"url": mocked(mock.silent)},
            "udp-only": {"url": udp_only.url("h264")},
            "odd-codec": {"url": mocked(mock.rtsp(walk, sdp=mock.SDP.replace("H264", "NOSUCH")))},
            "no-file": {"url": "missing.mp4"},
        }
        for camera, config in cameras.items():
            assert service.add_camera(camera, **config)["state"] in ("connecting", "online", "offline")
        yield service


@pytest.mark.parametrize("camera", WORKING)
def test_the_walker_is_named(site, camera):
    event = wait_for(lambda: [each for each in site.events(camera=camera) if each["cycles"] >= 2], 40)[0]
    assert event["subject"] == "two"
    status = site.camera(camera)
    assert (status["state"], status["error"], status["reconnects"]) == ("online", None, 0)
    assert 15 < status["fps"] < 35


@pytest.mark.parametrize("camera", ["wrap", "stray", "jump"])
def test_a_faulty_clock_leaves_the_walk_whole(site, camera):
    first, sound = (wait_for(lambda name=name: site.events(camera=name))[0] for name in (camera, "login"))
    assert first["end_s"] - first["start_s"] == pytest.approx(sound["end_s"] - sound["start_s"], abs=0.15)
    assert first["cycle_s"] == pytest.approx(sound["cycle_s"], rel=0.02)
    assert first["end_s"] < 60


@pytest.mark.parametrize(
    ("camera", "words"),
    [
        ("wrong-password", "Wrong password"),
        ("wrong-path", "Wrong path"),
        ("refused", "Connection refused"),
        ("silent", "Timed out"),
        ("udp-only", "transport"),
        ("odd-codec", "codec"),
        ("no-file", "no such file"),
    ],
)
def test_a_fault_is_told_in_plain_words(site, camera, words):
    assert words in site.await_state(camera, "offline")["error"]


def test_no_password_shows_anywhere(site):
    site.await_state("refused", "offline")
    refusals = [
        site.http.post("/admin/camera-tests", json={"url": f"rtsp://admin:s3cret@127.0.0.1:{free_port()}/video"}),
        site.http.post("/admin/cameras", json={"id": "x", "url": "rtsp://a:s3cret@127.0.0.1:port", "far": 7}),
        site.http.post("/admin/cameras", json={"id": "x", "url": "ftp://a:s3cret@127.0.0.1/video"}),
        site.http.post("/admin/cameras", json={"id": "x", "url": "a:s3cret@127.0.0.1/video"}),
        site.http.patch("/admin/cameras/login", json={"url": None}),
    ]
    assert [answer.status_code for answer in refusals] == [422] * len(refusals)
    time.sleep(0.5)
    shown = [site.log, site.http.get("/cameras").text, site.http.get(f"{site.address}/metrics").text]
    shown += [answer.text for answer in refusals] + [
        str(each.cmdline()) + str(each.environ()) for each in site.processes()
    ]
    assert "s3cret" not in "".join(shown)
    assert "Traceback" not in site.log
