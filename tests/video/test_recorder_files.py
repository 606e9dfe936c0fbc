"""Files as recorders write them give the frames, and the walk, of the clean file."""

import av
import numpy as np
import pytest

from gaitwatch import find_walks
from gaitwatch.errors import InputError
from gaitwatch.video.clip import clip_frames, clip_info
from harness.datasets import DATA, ffmpeg
from harness.recorders import cut, without_timing

pytestmark = pytest.mark.needs("ffmpeg")

COPY = ["-c", "copy"]
H264 = ["-c:v", "libx264", "-preset", "veryfast", "-g", 25]
H265 = ["-c:v", "libx265", "-preset", "ultrafast", "-x265-params"]
SOUND = ["-f", "lavfi", "-i", "sine=d=8", "-c:v", "copy", "-c:a", "pcm_s16le", "-ar", 8000]
TIMING_FAULTS = {
    "untimed.h265": [*H265, "log-level=0:vui-timing-info=0"],
    "untimed.h264": [*H264, "-profile:v", "baseline"],
    "offset.mkv": [*COPY, "-output_ts_offset", 5000],
    "offset.asf": [*H264, "-output_ts_offset", 5000],
    "b-frames.avi": H264,
    "b-frames.asf": H264,
    "open-groups.avi": [*H264, "-x264-params", "open-gop=1"],
    "decoding-order.mp4": [*COPY, "-bsf:v", "setts=pts=DTS+1024:dts=DTS+1024"],
}
CUT_FILES = {
    "plain.mkv": COPY,
    "with-longer-sound.mkv": SOUND,
    "fragmented.mp4": [*COPY, "-movflags", "frag_keyframe+empty_moov"],
    "faststart.mp4": [*COPY, "-movflags", "faststart"],
    "plain.avi": H264,
    "plain.flv": COPY,
}


def encoded(source, path, options):
    ffmpeg("-i", source, *options, path)
    if path.suffix == ".h264":
        path.write_bytes(without_timing(path.read_bytes()))
        with av.open(path) as container:
            assert not container.streams.video[0].codec_context.framerate
    return path


def repeated(source, path, fps, crf):
    return encoded(source, path, ["-vf", f"fps={fps},fps=25", *H264, "-crf", crf])


def times(path):
    return [frame.time_s for frame in clip_frames(path)]


@pytest.fixture(scope="module")
def kth_pass(tmp_path_factory):
    path = tmp_path_factory.mktemp("kth") / "pass.mp4"
    trim = "trim=start_frame=130:end_frame=290,setpts=PTS-STARTPTS"
    return encoded(DATA / "kth" / "person01_d1.mp4", path, ["-vf", trim, *H264, "-crf", 18])


@pytest.fixture(scope="module")
def clean_walk(kth_pass):
    (walk,) = find_walks(kth_pass).walks
    return walk


def assert_same_walk(path, clean_walk):
    (walk,) = find_walks(path).walks
    assert (walk.start_s, walk.end_s) == pytest.approx((clean_walk.start_s, clean_walk.end_s), abs=0.1)
    assert len(walk.cycles) == len(clean_walk.cycles)


@pytest.mark.parametrize("name", TIMING_FAULTS)
def test_every_frame_comes_at_its_time(pattern, tmp_path, name):
    assert times(encoded(pattern, tmp_path / name, TIMING_FAULTS[name])) == pytest.approx(np.arange(150) / 25)


@pytest.mark.needs("data")
@pytest.mark.parametrize("name", TIMING_FAULTS)
def test_a_fault_of_timing_changes_no_walk(kth_pass, clean_walk, tmp_path, name):
    assert_same_walk(encoded(kth_pass, tmp_path / name, TIMING_FAULTS[name]), clean_walk)


@pytest.mark.parametrize("name", ["offset.mkv", "offset.asf"])
def test_a_start_offset_is_no_part_of_the_duration(pattern, tmp_path, name):
    path = encoded(pattern, tmp_path / name, TIMING_FAULTS[name])
    assert clip_info(path).duration_s == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize("name", CUT_FILES)
def test_a_cut_file_gives_what_decodes_and_says_where_it_ends(pattern, tmp_path, name):
    path = encoded(pattern, tmp_path / name, CUT_FILES[name])
    cuts_s = []
    whole = list(clip_frames(path, on_cut=cuts_s.append))
    assert cuts_s == []
    frames = list(clip_frames(cut(path, 0.7), on_cut=cuts_s.append))
    assert cuts_s == [pytest.approx(frames[-1].time_s, abs=0.25)]
    assert 3.5 < cuts_s[0] < 5.5
    for frame, original in zip(frames[:85], whole, strict=False):
        np.testing.assert_array_equal(frame.luma, original.luma)


@pytest.mark.needs("data")
@pytest.mark.parametrize("name", ["plain.mkv", "fragmented.mp4", "faststart.mp4"])
def test_a_cut_file_gives_its_walk(kth_pass, clean_walk, tmp_path, name):
    assert_same_walk(cut(encoded(kth_pass, tmp_path / name, CUT_FILES[name])), clean_walk)


@pytest.mark.parametrize(("name", "options"), [("index-last.mp4", COPY), ("faststart.mp4", CUT_FILES["faststart.mp4"])])
def test_a_file_cut_before_its_first_picture_is_refused(pattern, tmp_path, name, options):
    path = encoded(pattern, tmp_path / name, options)
    data = path.read_bytes()
    path.write_bytes(data[: data.index(b"mdat") + 100])
    with pytest.raises(InputError) as refusal:
        times(path)
    assert refusal.value.code == "truncated_video"


@pytest.mark.parametrize("fps", [3, 5, 12.5])
@pytest.mark.parametrize("crf", [18, 28])
def test_repeated_frames_are_dropped(pattern, tmp_path, fps, crf):
    later_s = [time_s for time_s in times(repeated(pattern, tmp_path / "a.mp4", fps, crf)) if time_s >= 2]
    assert len(later_s) == pytest.approx(4 * fps, abs=2)


@pytest.mark.needs("data")
@pytest.mark.parametrize("crf", [18, 30])
def test_repeats_count_as_the_frame_rate_that_they_hide(kth_pass, clean_walk, tmp_path, crf):
    choppy = find_walks(repeated(kth_pass, tmp_path / "5.mp4", 5, crf))
    assert choppy.walks == []
    assert [each.reason for each in choppy.skipped] == ["low_frame_rate"]
    assert_same_walk(repeated(kth_pass, tmp_path / "12.mp4", 12.5, crf), clean_walk)


@pytest.mark.parametrize(
    "filters",
    [
        "null",
        "noise=alls=20:allf=t",
        "drawbox=8:8:30:20:white:fill:enable='lt(mod(t,1),0.5)'",
        "drawbox=c=white:t=fill:enable='eq(n,50)'",
    ],
    ids=["still", "noisy", "a clock", "a flash"],
)
def test_an_empty_scene_keeps_every_frame(tmp_path, filters):
    ffmpeg("-f", "lavfi", "-i", "color=gray:s=96x64:d=4", "-vf", filters, *H264, tmp_path / "empty.mp4")
    assert len(times(tmp_path / "empty.mp4")) == 100


def test_packets_that_an_edit_list_hides_take_no_time(pattern, tmp_path):
    whole = encoded(pattern, tmp_path / "whole.mp4", TIMING_FAULTS["decoding-order.mp4"])
    ffmpeg("-ss", 0.6, "-i", whole, *COPY, tmp_path / "trimmed.mp4")
    assert np.diff(times(tmp_path / "trimmed.mp4")) == pytest.approx(1 / 25)


def test_a_fragmented_file_may_be_cut_anywhere_in_a_header(pattern, tmp_path):
    path = encoded(pattern, tmp_path / "a.mp4", [*H264, "-movflags", "frag_keyframe+empty_moov"])
    whole, all_times = path.read_bytes(), times(path)
    for into in range(4, 300, 40):
        path.write_bytes(whole[: whole.rindex(b"moof") + into])
        cuts_s = []
        assert [frame.time_s for frame in clip_frames(path, on_cut=cuts_s.append)] == all_times[:-25]
        assert len(cuts_s) == 1
        assert [frame.time_s for frame in clip_frames(path, start_s=2)] == all_times[50:-25]
