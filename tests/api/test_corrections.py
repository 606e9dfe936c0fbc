"""Faulty footage, through the service."""

import json
from functools import partial

import pytest

from harness.answers import assert_problem
from harness.datasets import ffmpeg
from harness.rtsp import MediaMTX, Publisher
from harness.service import run_cli, wait_for

pytestmark = pytest.mark.needs("ffmpeg")

FILTERS = {
    "half-width": "scale=240:270,setsar=1",
    "slowed": "setpts=2*PTS",
    "fast": "setpts=PTS/2",
    "on-its-side": "transpose=1",
    "upside-down": "hflip,vflip",
    "slowed-on-its-side": "transpose=2,setpts=2*PTS",
}


@pytest.fixture(scope="module")
def spoiled(clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoiled")
    for name, filters in FILTERS.items():
        ffmpeg("-i", clip(1, day=2), "-vf", filters, "-crf", 18, "-preset", "ultrafast", folder / f"{name}.mp4")
    return lambda name: folder / f"{name}.mp4"


def names(answer):
    return [walk["subject"] for walk in answer["walks"]]


def notices(answer):
    return [(notice["code"], notice["options"]) for notice in answer["notices"]]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("half-width", {"aspect": 1.778}),
        ("slowed", {"speed": 0.5}),
        ("on-its-side", {"rotate": 270}),
        ("upside-down", {"rotate": 180}),
        ("slowed-on-its-side", {"speed": 0.5, "rotate": 90}),
    ],
)
def test_a_plain_fault_is_corrected_and_said_to_be(service, spoiled, name, options):
    answer = service.identify(spoiled(name))
    assert (names(answer), notices(answer)) == (["one"], [("corrected", options)])
    told = service.identify(spoiled(name), **answer["notices"][0]["options"])
    assert (told["walks"], told["notices"]) == (answer["walks"], [])


def test_fast_video_gets_the_option_that_mends_it(service, spoiled):
    (skipped,) = service.identify(spoiled("fast"))["skipped"]
    assert (skipped["reason"], skipped["options"]) == ("wrong_speed", {"speed": 2}) and "speed=2 " in skipped["advice"]
    refusal = service.upload("/admin/subjects/new/clips", spoiled("fast"))
    assert_problem(refusal, 422, "wrong_speed")
    assert refusal.json()["options"] == {"speed": 2}
    assert service.cli("verify", "one", spoiled("fast"), "--speed", 2).returncode == 0


def test_a_given_option_is_advised_on_and_never_overruled(service, spoiled):
    answer = service.identify(spoiled("on-its-side"), rotate=180)
    assert answer["walks"] == [] and [each["options"] for each in answer["skipped"]] == [{"rotate": 270}]
    assert notices(service.identify(spoiled("half-width"), aspect=0.889)) == []


def test_sound_video_gets_no_notice_unless_fps_is_given(service, clip):
    assert notices(service.identify(clip(1, day=2))) == []
    assert notices(service.identify(clip(1, day=2), fps=50)) == [("fps_ignored", {})]


@pytest.mark.parametrize(("option", "value"), [("aspect", 0), ("aspect", "nan"), ("speed", 0), ("rotate", 45)])
def test_an_impossible_option_is_refused(service, clip, option, value):
    assert_problem(service.upload("/identify", clip(1), **{option: value}), 422, f"bad_{option}")
    camera = {"id": "door", "url": "door.mp4", option: value}
    assert_problem(service.http.post("/admin/cameras", json=camera), 422, "invalid_request")


def test_a_photograph_is_called_one(service, clip, tmp_path):
    ffmpeg("-ss", 3.5, "-i", clip(1), "-frames:v", 1, tmp_path / "photo.jpg")
    assert [each["reason"] for each in service.identify(tmp_path / "photo.jpg")["skipped"]] == ["still_picture"]


def test_inspect_shows_what_the_upload_was_given(service, spoiled, tmp_path):
    found = json.loads(run_cli("inspect", spoiled("on-its-side"), "--json", "--masks", tmp_path).stdout)
    answer = service.identify(spoiled("on-its-side"))
    assert found["notices"] == answer["notices"]
    assert found["walks"][0]["boxes"][0] == answer["walks"][0]["boxes"][0]


def picture_warnings(service, camera):
    """A busy machine adds others."""
    return [(each["code"], each["options"]) for each in service.camera(camera)["warnings"] if "options" in each]


def test_cameras_and_their_tests_warn_and_take_the_settings(service, spoiled):
    faults = {
        "half-width": ("wrong_aspect", {"aspect": 1.778}),
        "fast": ("wrong_speed", {"speed": 2}),
        "on-its-side": ("rotated", {"rotate": 270}),
    }
    for name, (code, options) in faults.items():
        service.replay(name, spoiled(name), loop=True)  # a busy machine may shed one pass
        url = service.replay(f"mended {name}", spoiled(name), **options)["url"]
        warned, mended = (service.http.post("/admin/camera-tests", json={"url": url, **it}) for it in ({}, options))
        assert [(each["code"], each["options"]) for each in warned.json()["warnings"]] == [(code, options)]
        assert mended.json()["warnings"] == []
    for name, (code, options) in faults.items():
        (event,) = wait_for(lambda: service.events(camera=f"mended {name}"))  # noqa: B023
        assert (event["subject"], picture_warnings(service, f"mended {name}")) == ("one", [])
        assert wait_for(partial(picture_warnings, service, name)) == [(code, options)]


@pytest.mark.needs("mediamtx")
def test_an_rtsp_camera_is_warned_of_and_mended(service, clip, tmp_path):
    filters = f"{FILTERS['half-width']},{FILTERS['on-its-side']}"
    ffmpeg("-ss", 1.5, "-t", 4, "-i", clip(1, day=2), "-vf", filters, "-crf", 18, "-bf", 0, "-g", 5, tmp_path / "a.mp4")
    with MediaMTX(tmp_path) as server, Publisher(tmp_path / "a.mp4", url := server.url("door")):
        service.add_camera("rtsp mended", url, aspect=1.778, rotate=270)
        service.add_camera("rtsp upright", url, rotate=270)
        service.await_state("rtsp mended", "online")
        assert "rotate=270" in service.cli("cameras", "test", url).stdout
        wait_for(lambda: "one" in [event["subject"] for event in service.events(camera="rtsp mended")])
        assert picture_warnings(service, "rtsp mended") == []
        assert wait_for(partial(picture_warnings, service, "rtsp upright")) == [("wrong_aspect", {"aspect": 1.778})]
