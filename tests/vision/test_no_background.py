"""Footage that gives no background to go by, and what must not be taken for it."""

import cv2
import numpy as np
import pytest

from benchmarks import phone
from gaitwatch.embedding.harmonics import AlignedCycle
from gaitwatch.pipeline.choice import choose
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.recording import find_walks, findings, run
from gaitwatch.synthetic.film import SIZE
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.corrections import Corrections
from gaitwatch.vision import pose_scene
from gaitwatch.vision.zones import Zones
from harness import datasets
from tests.vision.test_vision import FAULTS, TIMES_S, WALKER, as_frame, crossing, moved

EVERYDAY = datasets.DATA / "everyday"
NOISE = np.random.default_rng(0).normal(0, 60, (SIZE[1] + 8, SIZE[0] + 8))
TEXTURE = cv2.GaussianBlur(NOISE, None, 2)[..., None]


def textured(picture):
    """The yard alone is too plain for its motion to show."""
    return (picture + TEXTURE[: SIZE[1], : SIZE[0]] * (picture.min(axis=2, keepdims=True) > 130)).astype(np.uint8)


def with_leaves(picture, time_s):
    sway = round(4 + 4 * np.sin(9 * time_s))
    picture = textured(picture)
    picture[:, :130] = (100 + 5 * TEXTURE[sway : sway + SIZE[1], 8 - sway : 138 - sway]).clip(0, 255)
    return picture


def with_rain(picture, time_s):
    picture = textured(picture)
    for x, y in np.random.default_rng(round(100 * time_s)).integers(0, SIZE, (150, 2)).tolist():
        cv2.line(picture, (x, y), (x + 2, y + 20), (240, 240, 240))
    return picture


@pytest.fixture
def pose_runs(monkeypatch):
    """The time of each run of the pose network."""
    times_s, estimate = [], pose_scene.estimate_pose

    def counted(frame, position):
        times_s.append(frame.time_s)
        return estimate(frame, position)

    monkeypatch.setattr(pose_scene, "estimate_pose", counted)
    return times_s


def as_clip(frames):
    return findings(choose(lambda pipeline: run(pipeline, iter(frames))).results)


def as_camera(frames, **options):
    pipeline = Pipeline(**options)
    return findings([result for frame in frames for result in pipeline.feed(frame)] + pipeline.flush())


def panned():
    """The walker is in view throughout, and the camera keeps up with most of their pace."""
    shifts = [(-80 * (time_s - 4), 2 * np.sin(9 * time_s)) for time_s in TIMES_S]
    pictures = (moved(textured(picture), *shift) for picture, shift in zip(crossing(), shifts, strict=True))
    return list(map(as_frame, pictures, TIMES_S))[38:83]


@pytest.mark.parametrize("analyse", [as_clip, as_camera])
def test_a_panning_camera_gives_a_walk_with_no_stride(analyse):
    (walk,) = analyse(panned()).walks
    assert walk.end_s - walk.start_s > 2 and walk.cycle_s == pytest.approx(WALKER.person.cycle_s, rel=0.05)
    assert {(cycle.facing, AlignedCycle.of(cycle).stride_across) for cycle in walk.cycles} == {(1, 0)}


def test_a_camera_that_comes_to_rest_returns_to_its_background(pose_runs):
    yard = textured(crossing()[0])
    turning = [as_frame(moved(yard, 80 * min(index / 15 - 1.5, 0), 0), index / 15) for index in range(75)]
    resting = [as_frame(textured(each), 5 + time_s) for each, time_s in zip(crossing(), TIMES_S, strict=True)]
    pipeline = Pipeline()
    assert not [result for frame in turning[:20] for result in pipeline.feed(frame)] and pipeline.moved_s > 0
    (walk,) = findings([each for frame in turning[20:] + resting for each in pipeline.feed(frame)]).walks
    assert AlignedCycle.of(walk.cycles[0]).stride_across > 0.5 and max(pose_runs, default=0) < 5


@pytest.mark.parametrize("fault", [with_leaves, with_rain, FAULTS["lights switch mid-walk"], FAULTS["exposure"]])
def test_a_fixed_camera_keeps_its_background(fault, pose_runs):
    frames = list(map(as_frame, map(fault, crossing(), TIMES_S), TIMES_S))
    assert as_camera(frames).walks and not pose_runs
    # A clip gets a few glances at what else moves.
    assert as_clip(frames).walks and len(pose_runs) <= 18 and len(set(pose_runs)) <= 2


def test_the_search_of_an_empty_moving_view_is_bounded(pose_runs):
    times_s = np.arange(90) / 15
    frames = [as_frame(moved(with_leaves(crossing()[0], each), 60 * np.sin(2 * each), 0), each) for each in times_s]
    assert not as_clip(frames).walks and 0 < len(pose_runs) < 60 + 8 * 6 + 4


def test_a_walk_goes_on_across_an_ignored_strip():
    strip = [(0.42, 0), (0.58, 0), (0.58, 1), (0.42, 1)]
    found = as_camera(map(as_frame, crossing(), TIMES_S), zones=Zones(ignore=(strip,)))
    (walk,) = found.walks
    places = np.array([each.box.centre_x for each in walk.silhouettes]) / SIZE[0]
    assert places.min() < 0.3 and places.max() > 0.7 and np.abs(places - 0.5).min() > 0.06 and not found.skipped


def test_a_walk_goes_on_behind_a_pillar():
    pictures = (cv2.rectangle(each.copy(), (205, 0), (275, 270), (90, 90, 90), cv2.FILLED) for each in crossing())
    (walk,) = as_camera(map(as_frame, pictures, TIMES_S)).walks
    assert walk.silhouettes[0].box.right < 205 and walk.silhouettes[-1].box.x > 275


@pytest.mark.needs("data")
@pytest.mark.parametrize(
    ("name", "walkers"), [("short-portrait", [1]), ("panning", [1]), ("four-in-line", [3, 4]), ("shop-door", [3, 4, 5])]
)
def test_everyday_clips_give_their_walks(name, walkers):
    found = find_walks(EVERYDAY / f"{name}.mp4")
    assert len(found.walks) == len({walk.track for walk in found.walks}) and len(found.walks) in walkers
    assert "standing" not in [each.reason for each in found.skipped]


@pytest.mark.needs("data")
def test_people_who_approach_from_the_first_frame_give_a_walk():
    assert as_clip(list(clip_frames(EVERYDAY / "on-its-side.mp4", corrections=Corrections(rotate=90)))).walks


@pytest.mark.needs("data", "ffmpeg")
def test_a_blank_wall_does_not_hide_that_the_camera_follows(tmp_path):
    source, clip = datasets.kth() / "01" / "d4_4.mp4", tmp_path / "followed.mp4"
    phone.film_by_hand(source, clip, seed=0)
    (fixed,), (followed,) = find_walks(source).walks, find_walks(clip, observe=lambda *_: None).walks
    assert AlignedCycle.of(followed.cycles[0]).stride_across == 0 < AlignedCycle.of(fixed.cycles[0]).stride_across
    assert followed.cycles[0].facing == np.sign(fixed.silhouettes[-1].box.x - fixed.silhouettes[0].box.x)
