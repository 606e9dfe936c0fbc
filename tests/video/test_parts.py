"""A long recording can be split by time."""

import math
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest

from gaitwatch.errors import InputError
from gaitwatch.video.clip import clip_frames, clip_info
from gaitwatch.video.corrections import Corrections
from gaitwatch.video.decoder import Decoder
from harness.datasets import ffmpeg

pytestmark = pytest.mark.needs("ffmpeg")

COPY = ["-c", "copy"]
H264 = ["-c:v", "libx264", "-g", 25]
FILES = {
    "a.mp4": COPY,
    "fragmented.mp4": [*COPY, "-movflags", "frag_keyframe+empty_moov"],
    "offset.mkv": [*COPY, "-output_ts_offset", 5000],
    "a.ts": COPY,
    "a.flv": COPY,
    "a.avi": H264,
    "a.asf": H264,
    "open-groups.mp4": ["-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=0:keyint=25"],
    "raw.h264": COPY,
}


@pytest.mark.parametrize("speed", [1, 2])
@pytest.mark.parametrize("name", FILES)
def test_the_parts_make_up_the_whole(pattern, tmp_path, name, speed):
    path = tmp_path / name
    ffmpeg("-i", pattern, *FILES[name], path)
    corrections = Corrections(speed=speed)
    whole = list(clip_frames(path, corrections=corrections))
    parts = [
        frame
        for start_s, end_s in pairwise(speed * np.array([0, 0.5, 2, 2.97, 5.3, 7, math.inf]))
        for frame in clip_frames(path, corrections=corrections, start_s=start_s, end_s=end_s)
    ]
    assert [frame.time_s for frame in parts] == pytest.approx(speed * np.arange(150) / 25)
    np.testing.assert_array_equal([frame.luma for frame in parts], [frame.luma for frame in whole])


@pytest.mark.parametrize("name", [name for name in FILES if name != "raw.h264"])
def test_a_part_is_read_without_decoding_the_rest(pattern, tmp_path, name):
    ffmpeg("-i", pattern, *FILES[name], tmp_path / name)
    packets = []

    class Counting(Decoder):
        def decode(self, packet):
            packets.append(packet)
            return super().decode(packet)

    assert len(list(clip_frames(tmp_path / name, Counting, start_s=4.4, end_s=4.8))) == 10
    assert len(packets) <= 55


def test_the_limit_is_a_parameter_and_applies_to_the_part(tmp_path):
    path = tmp_path / "long.mp4"
    ffmpeg("-f", "lavfi", "-i", "color=s=32x32:r=1:d=4000", "-preset", "ultrafast", path)
    assert next(clip_frames(path, max_duration_s=math.inf)).time_s == 0
    assert [frame.time_s for frame in clip_frames(path, start_s=3998)] == [3998, 3999]
    with pytest.raises(InputError, match="longer than 2 minutes"):
        next(clip_frames(path, start_s=100, end_s=300, max_duration_s=120))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_the_header_gives_duration_and_recording_time(pattern, tmp_path, name):
    ffmpeg("-i", pattern, *COPY, "-metadata", "creation_time=2024-05-06T07:08:09Z", tmp_path / name)
    info = clip_info(tmp_path / name, Corrections(speed=2))
    assert (info.duration_s, info.recorded_at) == (12, datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC))


def test_a_raw_stream_states_neither(pattern, tmp_path):
    ffmpeg("-i", pattern, *COPY, tmp_path / "raw.h264")
    info = clip_info(tmp_path / "raw.h264")
    assert (info.duration_s, info.recorded_at) == (None, None)
