import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitwatch.search import excerpts
from gaitwatch.search.parts import OVERLAP_S, PART_S, Analysis, Part, analyse, split
from gaitwatch.search.stitching import stitch
from gaitwatch.synthetic.film import PASS_S, film
from gaitwatch.video.clip import clip_frames
from gaitwatch.vision.box import Box
from harness.datasets import ffmpeg

pytestmark = pytest.mark.needs("ffmpeg")

EMPTY_S = 20


@pytest.fixture(scope="module")
def recording(clip, tmp_path_factory):
    """An hour and a bit, with one walk after 20 s and another at the end."""
    folder = tmp_path_factory.mktemp("long")
    ffmpeg("-stream_loop", EMPTY_S - 1, "-i", film(folder / "second.mp4", [], 1), "-c", "copy", folder / "empty.mp4")
    pieces = [folder / "empty.mp4", clip(1), *[folder / "empty.mp4"] * 182, clip(2)]
    (folder / "list").write_text("".join(f"file '{piece}'\n" for piece in pieces))
    ffmpeg("-f", "concat", "-safe", 0, "-i", folder / "list", "-c", "copy", folder / "long.mp4")
    return folder / "long.mp4"


@given(st.none() | st.floats(0, 1e5))
def test_parts_cover_a_recording_without_gaps(duration_s):
    parts = split(duration_s)
    assert (parts[0].start_s, parts[-1].end_s) == (0, math.inf)
    assert all(one.end_s == other.start_s and one.end_s - one.start_s <= PART_S + 1 for one, other in pairwise(parts))


@pytest.mark.parametrize("seam_s", [EMPTY_S + PASS_S / 2 - OVERLAP_S, EMPTY_S - 2, EMPTY_S + PASS_S / 2])
def test_a_walk_near_a_seam_is_found_once_and_whole(recording, seam_s):
    (whole,) = analyse(recording, Part(0, 30)).walks
    found = stitch([(part, analyse(recording, part)) for part in (Part(0, seam_s), Part(seam_s, 30))])
    assert [(walk.start_s, walk.end_s) for walk in found.walks] == [
        pytest.approx((whole.start_s, whole.end_s), abs=0.3)
    ]
    assert found.problems == []


def test_a_part_may_be_empty_or_lie_beyond_an_hour(recording):
    assert analyse(recording, Part(100, 120)) == analyse(recording, Part(5000)) == Analysis()
    (walk,) = analyse(recording, Part(3650)).walks
    assert 3667 < walk.start_s < 3670


def test_a_track_keeps_its_number_across_a_seam_and_others_get_new_ones(observation):
    def walk(track, start_s, end_s, y):
        boxes = [(time_s, Box(20 * time_s, y, 40, 100)) for time_s in np.linspace(start_s, end_s, 5)]
        return replace(observation(1), track=track, start_s=start_s, end_s=end_s, boxes=boxes)

    earlier = Analysis([walk(7, 95, 105, 0), walk(7, 105, 114, 0)])
    later = Analysis([walk(1, 100, 110, 0), walk(1, 110, 120, 0), walk(2, 101, 104, 300), walk(1, 120, 125, 0)])
    walks = stitch([(Part(0, 100), earlier), (Part(100), later)]).walks
    assert [(each.track, each.start_s) for each in walks] == [(7, 95), (9, 101), (7, 110), (7, 120)]


def test_a_file_that_was_cut_short_keeps_its_walks_and_says_where(recording, tmp_path):
    ffmpeg("-i", recording, "-t", 60, "-c", "copy", cut := tmp_path / "cut.mkv")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 2 // 3])
    found = stitch([(part, analyse(cut, part)) for part in (Part(0, 50), Part(50))])
    (problem,) = found.problems
    assert (len(found.walks), problem.code) == (1, "truncated_video") and 30 < problem.start_s < 45


def test_a_raw_stream_is_one_part_and_its_still_shows_the_right_frame(recording, tmp_path):
    ffmpeg("-i", recording, "-t", 30, "-c", "copy", raw := tmp_path / "raw.h264")
    (walk,) = analyse(raw, *split(None)).walks
    time_s, _ = walk.boxes[2]
    scene, _ = excerpts.stills(raw, walk)
    expected = next(clip_frames(raw, start_s=time_s - 0.01)).to_bgr()
    unmarked = (scene != excerpts.MARK).any(axis=2)
    assert np.array_equal(scene[unmarked], expected[unmarked])
