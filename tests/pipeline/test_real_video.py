"""Floors on public footage, through the service and the command line."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from statistics import fmean

import numpy as np
import pytest

from gaitwatch.inputs import Input
from gaitwatch.pipeline.recording import findings, read_frames, scan
from gaitwatch.video.frame import Frame
from harness import datasets, scenes
from harness.datasets import DATA, KTH_FPS, ffmpeg
from harness.rtsp import MediaMTX, Publisher
from harness.service import Service, wait_for

pytestmark = pytest.mark.needs("data", "ffmpeg")

LEAD_IN_S = 3
H264 = ["-preset", "veryfast", "-crf", 18]
ENCODINGS = {
    "h265.mp4": ["-c:v", "libx265", "-crf", 20, "-x265-params", "log-level=0"],
    "vp9.webm": ["-c:v", "libvpx-vp9", "-crf", 24, "-b:v", 0, "-cpu-used", 5],
    "av1.mkv": ["-c:v", "libaom-av1", "-crf", 24, "-cpu-used", 8],
    "mjpeg.avi": ["-c:v", "mjpeg", "-q:v", 3],
    "10-bit.mp4": ["-pix_fmt", "yuv420p10le", *H264],
    "mpeg.ts": ["-c:v", "libx264", *H264],
    "raw.h264": H264,
    "fragmented.mp4": ["-movflags", "frag_keyframe+empty_moov", "-g", 12, *H264],
    "rotated.mp4": ["-vf", "transpose=1", "-bsf:v", "h264_metadata=display_orientation=insert:rotate=90", *H264],
    "non-square.mp4": ["-vf", "scale=110:120,setsar=16/11", *H264],
    "interlaced.mp4": ["-vf", "scale=640:480,framerate=50,interlace", "-flags", "+ildct+ilme", *H264],
    "half-rate.mp4": ["-vf", "fps=12.5", *H264],
    "variable-rate.mkv": ["-vf", "select='not(eq(mod(n,7),1)+eq(mod(n,7),2)+eq(mod(n,7),5))'", "-vsync", "vfr", *H264],
    "1080p.mp4": ["-vf", "scale=1440:1080,pad=1920:1080:240:0:gray", *H264],
}


def enrol(service, people, scenario):
    for subject in service.http.get("/admin/subjects").json()["items"]:
        service.http.delete(f"/admin/subjects/{subject['id']}")
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda person: service.enrol(person, *passes(person, scenario, 1, 2)), people))


def passes(person, scenario, *numbers):
    return [datasets.kth() / person / f"{scenario}_{number}.mp4" for number in numbers]


def people_in(scenario):
    return sorted({each.person for each in datasets.kth_passes() if each.scenario == scenario})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("kth")) as service:
        yield service


def test_kth_same_over_http(site):
    rank1, walk_counts = {}, []
    for scenario in ("d4", "d3", "d2", "d1"):
        for enrolment in enrol(site, people_in(scenario), scenario):
            files = [walk["file"] for walk in enrolment["walks"]]
            assert enrolment["notices"] == []
            walk_counts += [files.count(f"{scenario}_{number}.mp4") for number in (1, 2)]
        probes = [probe for person in people_in(scenario) for probe in passes(person, scenario, 3, 4)]
        with ThreadPoolExecutor(2) as pool:
            found = [answer["walks"] for answer in pool.map(site.identify, probes)]
        walk_counts += map(len, found)
        firsts = [walks and walks[0]["candidates"][0]["subject"] for walks in found]
        rank1[scenario] = fmean(first == probe.parent.name for first, probe in zip(firsts, probes, strict=True))
    print(rank1, walk_counts.count(1), "of", len(walk_counts), "passes gave one walk")
    assert rank1["d1"] >= 0.9 and fmean(rank1.values()) >= 0.97
    assert len(walk_counts) == 228 and walk_counts.count(1) >= 0.98 * 228


def test_the_encoding_does_not_change_the_name(site, tmp_path):
    enrol(site, people_in("d1"), "d1")
    names = {}
    for name, options in ENCODINGS.items():
        ffmpeg("-i", *passes("01", "d1", 3), *options, tmp_path / name)
        names[name] = [walk["subject"] for walk in site.identify(tmp_path / name)["walks"]]
    assert names == {name: ["01"] for name in ENCODINGS}


@pytest.mark.needs("mediamtx")
def test_a_live_camera_agrees_with_an_upload_and_is_prompt(site, tmp_path):
    enrol(site, people_in("d1")[:10], "d1")
    messages, expected = site.listen(), {"01": "01", "11": None}
    with MediaMTX(tmp_path) as server:
        for person, subject in expected.items():
            third, fourth = [each for each in datasets.kth_passes() if (each.person, each.scenario) == (person, "d1")][
                2:
            ]
            start, file = third.first_frame - 11, tmp_path / f"{person}.mp4"
            padding = f"tpad=start_mode=clone:start_duration={LEAD_IN_S}:stop_mode=clone:stop_duration=3"
            filters = f"trim=start_frame={start}:end_frame={fourth.last_frame},setpts=PTS-STARTPTS,{padding}"
            ffmpeg("-i", third.recording, "-vf", filters, "-bf", 0, "-g", 25, *H264, file)
            site.add_camera(person, server.url(person))
            with Publisher(file, server.url(person)) as publisher:
                time.sleep(publisher.duration_s - 0.5)
            live = wait_for(lambda: [each for each in messages if each["type"] == "walk" and each["camera"] == person])  # noqa: B023
            uploaded = site.identify(file)["walks"]
            assert [each["subject"] for each in live] == [each["subject"] for each in uploaded] == [subject] * 2
            assert [each["decision"] for each in live] == [each["decision"] for each in uploaded]
            for event, walk, own in zip(live, uploaded, (third, fourth), strict=True):
                began_s = datetime.fromisoformat(event["time"]).timestamp() - publisher.began_at
                late_s = event["arrived"] - publisher.began_at - LEAD_IN_S - (own.last_frame - start) / KTH_FPS
                times_s = (began_s, began_s + event["end_s"] - event["start_s"])
                print(person, f"event {late_s:+.2f} s after leaving; times", times_s, walk["start_s"], walk["end_s"])
                assert late_s < 1 and times_s == pytest.approx((walk["start_s"], walk["end_s"]), abs=0.3)


@pytest.mark.parametrize("scene", scenes.FIRST_SCORED)
def test_masks_match_the_truth(scene):
    assert scenes.mask_f1(scene) >= 0.9


def test_putting_a_case_down_is_neither_a_walk_nor_a_run():
    found = scenes.inspect(DATA / "scenes" / "hall-and-monitor.mp4")
    assert found["walks"] and all(0.9 < walk["cycle_s"] < 1.4 for walk in found["walks"])
    assert "running" not in [each["reason"] for each in found["skipped"]]


def test_walks_in_a_crowd_belong_to_one_person():
    purity = scenes.pets_purity()
    assert purity.pure >= 0.97 * purity.walks and purity.people >= 15 and purity.time_share >= 0.73


NOT_WALKING = {
    "cars": {"nobody_walking"},
    "person01_boxing_d1": {"nobody_walking", "standing"},
    "person07_handwaving_d1": {"standing"},
    "person07_running_d3": {"running"},
    "person15_jogging_d3": {"running"},
    "weizmann-run": {"running"},
    **{f"weizmann-{gait}": {"not_walking"} for gait in ("jump", "side", "skip")},
}


@pytest.mark.parametrize("name", NOT_WALKING)
def test_what_is_not_walking_is_refused_with_its_reason(site, name):
    refusal = site.upload("/admin/subjects/new/clips", DATA / "not-walking" / f"{name}.mp4")
    assert refusal.status_code == 422 and refusal.json()["code"] in NOT_WALKING[name]


def test_real_clips_that_are_turned_or_fast_give_their_walks(site):
    turned, fast = (DATA / "everyday" / name for name in ("on-its-side.mp4", "too-fast.mp4"))
    answer = site.identify(turned)
    assert answer["walks"] and [notice["options"] for notice in answer["notices"]] == [{"rotate": 90}]
    (skipped,) = site.identify(fast)["skipped"]
    assert len(site.identify(fast, **skipped["options"])["walks"]) == 1


@pytest.mark.parametrize(
    ("person", "recording", "filters", "options"),
    [
        ("10", "d3_3", "hflip,vflip", {"rotate": 180}),  # a long coat, in which the pose network sees a figure
        ("04", "d3_4", "hflip,vflip", {"rotate": 180}),  # that figure even seems to walk
        ("04", "d2_4", "setpts=4*PTS", {"speed": 0.25}),  # uneven steps, from an angle
    ],
)
def test_hard_cases_are_corrected(site, tmp_path, person, recording, filters, options):
    ffmpeg("-i", datasets.kth() / person / f"{recording}.mp4", "-vf", filters, *H264, tmp_path / "a.mp4")
    answer = site.identify(tmp_path / "a.mp4")
    assert len(answer["walks"]) == 1 and [notice["options"] for notice in answer["notices"]] == [options]


def test_a_change_of_light_does_not_hide_whoever_enters_with_it():
    """The wall darkens as this person comes in. A live camera gets no second reading."""
    pictures = [frame.planes for frame in read_frames(DATA / "kth" / "person10_d4.mp4", Input.VIDEO)]
    empty = tuple(np.median(plane, axis=0).astype(np.uint8) for plane in zip(*pictures[::5], strict=True))
    shown = [empty] * 2 * KTH_FPS + pictures[270:385]
    frames = (Frame(number / KTH_FPS, planes) for number, planes in enumerate(shown))
    (walk,) = findings(scan(frames, Input.VIDEO)).walks
    assert walk.start_s < 3.6
