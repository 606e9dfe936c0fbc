"""Empty scenes go undecoded, and that costs no walk and no truth in a camera's status."""

import shutil
import time
from functools import partial
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from gaitwatch.pipeline.online import Pipeline
from gaitwatch.synthetic.film import film
from gaitwatch.video.clip import clip_frames, open_clip
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.timeline import Timeline
from gaitwatch.vision.gate import GatedDecoder
from harness import gating, weather
from harness.datasets import ffmpeg
from harness.service import wait_for

pytestmark = pytest.mark.needs("ffmpeg")

H264 = ["-c:v", "libx264", "-preset", "ultrafast", "-bf", 0, "-sc_threshold", 0]
EMPTY_S = 24
TICKING = "drawbox=20:6:8:12:black:fill:enable='lt(mod(t,3),1.5)'"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("gate")


@pytest.fixture(scope="module")
def empty(folder):
    """empty(filters, *options): a yard in which nobody comes."""
    second = film(folder / "second.mp4", [], 1)

    def encoded(filters, *options):
        ffmpeg("-stream_loop", EMPTY_S - 1, "-i", second, "-vf", filters, *options, folder / "empty.mp4")
        return folder / "empty.mp4"

    return encoded


def gated_times(clip):
    pipeline, times_s = Pipeline(), []
    for frame in clip_frames(clip, partial(GatedDecoder, activity=pipeline)):
        pipeline.feed(frame)
        times_s.append(frame.time_s)
    return times_s


@pytest.mark.parametrize(
    ("visit", "encoding", "step"),
    [
        ("one cycle", "constant rate", 12),
        ("one cycle, far away", "average rate", 16),
        ("one cycle, far away", "constant rate, noisy", 16),
        ("one cycle", "H.265, open groups", 24),
        ("one cycle, far away, night", "average rate", 24),
    ],
)
def test_a_walk_between_two_key_frames_is_found_whole(folder, visit, encoding, step):
    visits = gating.OFFSETS // step
    assert gating.compare(gating.film_visits(folder, gating.VISITS[visit], encoding, step)) == (visits, visits, visits)


def test_a_faint_walker_who_comes_straight_on_between_rare_key_frames_is_decoded(folder):
    visit = gating.VISITS["3 s, faint, towards the camera"]
    nobody, drawn = visit.pictures()
    options = ["-vf", "noise=alls=5:allf=t", *gating.ENCODINGS["key frames 10 s apart"].options.split(), "-g", 250]
    weather.encode(iter([nobody] * 300 + drawn + [nobody] * 150), *options, folder / "faint.mp4")
    times_s = gated_times(folder / "faint.mp4")
    assert times_s[0] == pytest.approx(10) and len(times_s) == 275


def test_leaves_are_learned_and_a_walker_before_them_still_opens_the_gate(folder):
    nobody, drawn = gating.VISITS["one cycle, far away"].pictures()
    shown = weather.leaves([nobody] * 510 + drawn + [nobody] * 60)
    weather.encode(shown, *gating.ENCODINGS["average rate"].options.split(), "-g", 50, folder / "weather.mp4")
    decoded = {round(time_s * 25) for time_s in gated_times(folder / "weather.mp4")}
    assert decoded >= set(range(510, 542))
    assert len(decoded & set(range(300, 500))) <= 100


def test_parameter_sets_that_are_sent_once_outlast_the_gate(folder, empty):
    ffmpeg("-i", empty("null", *H264, "-g", 50), "-t", 7, "-c", "copy", folder / "whole.h264")
    with open_clip(folder / "whole.h264") as source:
        source.stream.codec_context.extradata = None
        decoder = GatedDecoder(source.stream, Timeline(keep_gaps=True), SimpleNamespace(is_idle=True, tracked_s=0.0))
        first, *later = source.packets()
        stripped = av.BitStreamFilterContext("filter_units=remove_types=7|8", "h264")
        stripped.filter(av.Packet(bytes(first)))
        packets = [first, *(each for packet in later for each in stripped.filter(packet)), None]
        assert sum(len(list(decoder.decode(packet))) for packet in packets) == 25


@pytest.mark.parametrize(
    ("filters", "options", "least", "most"),
    [
        ("null", [*H264, "-g", 50], 0, 0.1),
        ("null", ["-c:v", "mjpeg", "-q:v", 4], 0, 0.1),
        (TICKING, [*H264, "-g", 50], 0.1, 0.5),
        ("null", [*H264, "-g", 250], 0, 0.2),
        ("null", [*H264, "-g", 350], 1, 1),
        ("null", [*H264, "-g", 25, "-intra-refresh", 1], 1, 1),
    ],
    ids=["still", "every frame a key", "a clock", "rare key frames", "too rare", "false key frames"],
)
def test_the_share_of_an_empty_scene_that_is_decoded(empty, filters, options, least, most):
    times_s = gated_times(empty(filters, *options))
    assert least <= len(times_s) / (EMPTY_S * 25) <= most
    assert times_s[-1] == pytest.approx(EMPTY_S - 1 / 25)


def test_frames_that_were_held_come_out_as_they_would_have(folder):
    clip = gating.film_visits(folder, gating.VISITS["one cycle"], "constant quality, B-frames", step=24)
    full = {round(frame.time_s, 3): frame.luma.copy() for frame in clip_frames(clip)}
    always_idle = SimpleNamespace(is_idle=True, tracked_s=0.0)
    gated = list(clip_frames(clip, partial(GatedDecoder, activity=always_idle)))
    assert 2 * gating.VISITS["one cycle"].frames < len(gated) < len(full)
    assert all(np.array_equal(frame.luma, full[round(frame.time_s, 3)]) for frame in gated)


@pytest.mark.parametrize(("name", "key_every", "exact"), [("a.mp4", 20, 0), ("b.ts", 20, 20), ("c.mp4", 70, 75)])
def test_deblocking_is_skipped_only_while_key_frames_are_known_to_be_frequent(folder, name, key_every, exact):
    source = ["-f", "lavfi", "-i", "testsrc2=s=1280x720:d=3"]
    ffmpeg(*source, *H264, "-x264-params", "deblock=1", "-crf", 40, "-g", key_every, folder / name)
    with open_clip(folder / name) as ours, open_clip(folder / name) as plain:
        decoder = Decoder(ours.stream, Timeline(keep_gaps=True))
        frames = (frame for packet in [*ours.packets(), None] for frame in decoder.decode(packet))
        same = [
            np.array_equal(frame.luma, picture.to_ndarray()[:720])
            for frame, picture in zip(frames, plain.container.decode(video=0), strict=True)
        ]
    assert same == [True] * exact + [False] * (75 - exact)


def test_a_gated_camera_keeps_its_status_and_notices_a_cover(service, empty):
    shutil.copy(empty("drawbox=c=black:t=fill:enable='gt(t,3.5)'", *H264, "-g", 25), service.media / "quiet.mp4")
    service.add_camera("quiet", "quiet.mp4")
    service.await_state("quiet", "online", 5)
    time.sleep(2)
    status = service.camera("quiet")
    assert (status["state"], status["dropped_frames"], status["warnings"]) == ("online", 0, [])
    assert status["fps"] == pytest.approx(25, abs=3) and status["lag_s"] < 0.5
    jpeg = service.http.get("/cameras/quiet/snapshot").raise_for_status().content
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), 0).mean() > 100
    assert [each["code"] for each in wait_for(lambda: service.camera("quiet")["warnings"], 8)] == ["view_covered"]
