"""Camera faults laid over rendered scenes, whose true masks are known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitwatch.inputs import Input
from gaitwatch.pipeline.drawing import foreground
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.recording import findings, scan
from gaitwatch.pipeline.scene_kinds import FIXED_CAMERA, fixed_camera
from gaitwatch.synthetic.camera import Figure
from gaitwatch.synthetic.film import CAMERA, SIZE, Crossing, Walker, pictures
from gaitwatch.vision.segmenter import Masks
from gaitwatch.vision.view_check import ViewCheck
from gaitwatch.vision.window import COLUMNS, ROWS, Window
from harness.yard import MIDDLE_S, TIMES_S, WALKER, as_frame, crossing, moved

RNG = np.random.default_rng(0)


def with_post(picture, _):
    return cv2.rectangle(picture.copy(), (200, 0), (206, 270), (40, 40, 40), cv2.FILLED)


def night(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) // 3, cv2.COLOR_GRAY2BGR)


FAULTS = {
    "none": lambda picture, _: picture,
    "exposure": lambda picture, t: cv2.convertScaleAbs(picture, alpha=1 + 0.2 * np.sin(1.5 * t)),
    "lights switch mid-walk": lambda picture, t: cv2.convertScaleAbs(picture, alpha=0.55 if t > 3.5 else 1),
    "day turns to night": lambda picture, t: night(picture) if t > 0.5 else picture,
    "noise": lambda picture, _: cv2.add(picture, RNG.normal(0, 12, picture.shape), dtype=cv2.CV_8U),
    "compression": lambda picture, _: cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 15])[1], 1),
    "post": with_post,
}
CAMERA_MOVES = {
    "shake": lambda t: (2 * np.sin(17 * t), 2 * np.cos(23 * t)),
    "drift": lambda t: (3 * t, t),
    "zoom": lambda t: (0, 0, 1 + 0.015 * t),
}


def mask_f1(walk, move=lambda _: (0, 0)):
    counts = np.zeros(2)
    for silhouette in walk.silhouettes:
        figure, truth = (
            Figure.walking(WALKER.person, WALKER.outfit, np.array([silhouette.time_s - MIDDLE_S])),
            foreground(SIZE, []),
        )
        figure.paint_mask(truth, CAMERA.project(figure.points[0]))
        truth, found = moved(truth, *move(silhouette.time_s)) > 127, foreground(SIZE, [silhouette]) > 0
        counts += 2 * np.sum(truth & found), truth.sum() + found.sum()
    return counts[0] / counts[1]


def live_walks(film, kind=FIXED_CAMERA):
    """As a camera sees it, with no look ahead."""
    pipeline = Pipeline(kind)
    results = [
        result
        for picture, time_s in zip(film, TIMES_S, strict=False)
        for result in pipeline.feed(as_frame(picture, time_s))
    ]
    return findings(results + pipeline.flush()).walks


@pytest.mark.parametrize("fault", FAULTS)
def test_one_whole_walk_despite_the_picture(fault):
    (walk,) = live_walks(map(FAULTS[fault], crossing(), TIMES_S))
    assert walk.end_s - walk.start_s > 2.5 and mask_f1(walk) > 0.9


@pytest.mark.parametrize("move", CAMERA_MOVES.values(), ids=CAMERA_MOVES)
def test_one_whole_walk_despite_the_camera(move):
    (walk,) = live_walks(moved(picture, *move(time_s)) for picture, time_s in zip(crossing(), TIMES_S, strict=True))
    assert walk.end_s - walk.start_s > 2.5 and mask_f1(walk, move) > 0.9


@pytest.mark.parametrize("rows", [np.s_[:200], np.s_[:214], np.s_[96:]], ids=["shins", "feet", "head"])
def test_a_body_cut_by_the_frame_gives_no_walk(rows):
    frames = (as_frame(picture[rows], time_s) for picture, time_s in zip(crossing(), TIMES_S, strict=True))
    found = findings(scan(frames, Input.VIDEO))
    assert found.walks == [] and "cut_off" in [each.reason for each in found.skipped]


def test_someone_in_view_throughout_a_short_clip_is_found():
    (walk,) = findings(scan(map(as_frame, crossing()[45:72], TIMES_S[45:72]), Input.VIDEO)).walks
    assert walk.start_s < TIMES_S[48] and mask_f1(walk) > 0.9


def test_someone_in_a_cameras_first_frame_leaves_no_ghost():
    pipeline = Pipeline()
    film = [crossing()[60]] * 10 + crossing()[60:]
    results = [result for index, picture in enumerate(film) for result in pipeline.feed(as_frame(picture, index / 15))]
    assert pipeline.outlines == {} and len(findings(results).walks) <= 1
    assert cv2.absdiff(pipeline.tracker.detector.scene.background.planes[0], as_frame(film[-1], 0).luma).max() < 40


def test_people_who_cross_keep_their_own_tracks():
    crossings = [Crossing(WALKER, 3.5), Crossing(Walker.numbered(2), 3.5, 180, depth=1.2)]
    walks = live_walks(pictures(crossings, TIMES_S))
    rightwards = {(walk.track, walk.silhouettes[-1].box.x > walk.silhouettes[0].box.x) for walk in walks}
    assert len(rightwards) == len(dict(rightwards)) == 2 and set(dict(rightwards).values()) == {True, False}
    assert not any(each.time_s == pytest.approx(3.5, abs=0.05) for walk in walks for each in walk.silhouettes)


def test_another_segmenter_can_be_passed_in():
    class Subtraction:
        def segment(self, crops):
            changes = [cv2.absdiff(crop[:3], crop[3:]).max(axis=0) for crop in crops]
            return [Masks(np.uint8(255) * (change > 12), np.zeros_like(change)) for change in changes]

    (walk,) = live_walks(crossing(), fixed_camera(Subtraction()))
    assert walk.cycle_s == pytest.approx(WALKER.person.cycle_s, rel=0.05)
    assert {level for each in walk.silhouettes for level in np.unique(each.mask)} == {0, 255}


def test_a_stage_can_keep_larger_crops_of_a_walks_frames():
    kept, applied = {}, []

    class KeepsCrops:
        def observe(self, scene, tracks):
            for track in (each for each in tracks if each.detection):
                position, left, top, pixel, _ = window = track.detection.segmentation.window
                doubled = Window(position, left, top, pixel / 2, (2 * COLUMNS, 2 * ROWS))
                crops = scene.crop(window), scene.crop(doubled)
                kept.setdefault(track.number, {})[track.detection.silhouette.time_s] = crops

        def apply(self, walk):
            applied.extend(kept[walk.track][each.time_s] for each in walk.silhouettes)
            return walk

        def forget(self, track):
            del kept[track]

    (walk,) = live_walks(crossing(), replace(FIXED_CAMERA, stages=(KeepsCrops,)))
    assert len(applied) == len(walk.silhouettes) and not kept
    for small, large in applied:
        assert np.abs(large.reshape(6, ROWS, 2, COLUMNS, 2).mean(axis=(2, 4)) - small).mean() < 2


def test_a_covered_or_moved_view_is_noticed_and_dusk_is_not():
    luma, check = as_frame(crossing()[0], 0).luma, ViewCheck()
    views = [luma, luma // 3, np.full_like(luma, 20), luma, np.roll(luma, (60, 50), (0, 1))]
    assert [check.fault(view, 5 * index) for index, view in enumerate(views)] == [None, None, "covered", None, "moved"]
