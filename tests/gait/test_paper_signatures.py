from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gaitwatch.gait import periods
from gaitwatch.gait.contour import contour_signal, contour_trajectory
from gaitwatch.gait.energy import energy_images, finished_energy_image, key_frames, natural_cycle_images
from gaitwatch.inputs import Input
from gaitwatch.pipeline.recording import findings, scan
from gaitwatch.synthetic.film import Walker
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.frame import Frame
from gaitwatch.vision import subtraction
from gaitwatch.vision.background import median_planes
from harness import rendered

FRAME_TIMES = {fps: np.arange(0, 4.5, 1 / fps) for fps in (10, 15, 25, 60)}
FRAME_TIMES["uneven"] = np.cumsum(np.random.default_rng(0).uniform(0.015, 0.1, 80))
STACKS = st.sampled_from([3, 7, 9]).flatmap(lambda count: arrays(np.uint8, (count, 5, 5)))


@pytest.mark.parametrize("rate", FRAME_TIMES)
@pytest.mark.parametrize("number", range(4))
def test_each_period_detector_is_within_5_percent(rate, number):
    walker = Walker.numbered(number)
    side, front = (rendered.silhouettes(walker, FRAME_TIMES[rate], heading) for heading in (0, -90))
    measured = [
        each.period_s(side) for each in (periods.ASPECT_RATIO, periods.AREA_BETWEEN_LEGS, periods.CENTRE_OF_GRAVITY)
    ]
    assert [*measured, periods.DUAL_ELLIPSE.period_s(front)] == pytest.approx([walker.person.cycle_s] * 4, rel=0.05)


def test_a_still_outline_has_no_period():
    (still,) = rendered.silhouettes(Walker.numbered(0), np.zeros(1))
    assert periods.ASPECT_RATIO.period_s([replace(still, time_s=t) for t in FRAME_TIMES[25]]) is None


def test_the_contour_runs_counter_clockwise_from_the_top():
    disc = cv2.circle(np.zeros((120, 120), np.uint8), (70, 60), 40, 255, cv2.FILLED)
    assert contour_signal(disc).shape == (260,) and contour_signal(disc).min() > 0.95
    nose_on_the_left = cv2.ellipse(disc, ((30, 60), (44, 14), 0), 255, cv2.FILLED)
    assert contour_signal(nose_on_the_left, 100).argmax() == pytest.approx(28, abs=5)


def test_signatures_do_not_depend_on_the_direction_or_the_size():
    walker = Walker.numbered(1)
    right, left = (
        rendered.results(rendered.silhouettes(walker, FRAME_TIMES[25], heading, size))[0]
        for heading, size in ((0, 120), (180, 200))
    )
    other = rendered.walk(2)
    for describe in (contour_trajectory, energy_images, natural_cycle_images):
        first, same, different = (describe(walk).mean(axis=0) for walk in (right, left, other))
        assert np.linalg.norm(first - same) < 0.7 * np.linalg.norm(first - different)


def test_key_frames_alternate_between_legs_together_and_apart():
    walker = Walker.numbered(0)
    outlines = rendered.silhouettes(walker, FRAME_TIMES[25])
    keys = key_frames(outlines, walker.person.cycle_s)
    widths = np.array([outlines[key].box.w for key in keys])
    assert len(keys) == pytest.approx(4 * 4.5 / walker.person.cycle_s, abs=3)
    assert widths[::2].max() < widths[1::2].min()


def test_a_finished_energy_image_is_put_on_the_canvas_facing_right():
    image = energy_images(rendered.walk(1))[0]
    theirs = np.pad(cv2.resize(image[:, ::-1] * 255, None, fx=2, fy=2), ((9, 20), (5, 40))).astype(np.uint8)
    assert np.abs(finished_energy_image(theirs) - image).mean() < 0.015


@given(STACKS)
def test_the_median_background_is_the_median(stack):
    (median,) = median_planes([Frame(0, (image,)) for image in stack])
    np.testing.assert_array_equal(median, np.median(stack, axis=0))


@given(STACKS)
def test_least_median_of_squares_finds_the_minimum(stack):
    def cost(background):
        return np.median(np.abs(stack.astype(int) - background), axis=0)

    best = np.min([cost(level) for level in range(256)], axis=0)
    np.testing.assert_array_equal(cost(subtraction.least_median_of_squares(list(stack))), best)


def test_a_shadow_is_darker_in_the_same_hue():
    grass = np.full((1, 3, 3), (60, 160, 80), np.uint8)
    seen = np.array([[(42, 112, 56), (112, 42, 56), (10, 26, 13)]], np.uint8)
    assert subtraction.hsv_shadow(seen, grass).tolist() == [[True, False, False]]


def test_the_single_component_is_whole_and_alone():
    body = cv2.rectangle(np.zeros((100, 60), np.uint8), (20, 10), (40, 90), 255, cv2.FILLED)
    spoiled = body.copy()
    spoiled[40:43], spoiled[55:75, 26:34], spoiled[5:8, 50:55] = 0, 0, 255
    np.testing.assert_array_equal(subtraction.single_component(spoiled), body)


@pytest.mark.parametrize("masks", [subtraction.elda_masks, subtraction.kfda_masks])
def test_each_papers_segmenter_finds_the_walk(clip, masks):
    (walk,) = findings(scan(masks(clip_frames(clip(1))), Input.SILHOUETTES)).walks
    assert walk.cycle_s == pytest.approx(Walker.numbered(1).on_day(0).person.cycle_s, rel=0.05)
