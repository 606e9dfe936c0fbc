"""The finer network that cuts a walk's frames again."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.recording import findings, run
from gaitwatch.pipeline.refinement import OutlineRefinement
from gaitwatch.pipeline.scene_kinds import FIXED_CAMERA, NO_BACKGROUND, OUTLINE_SEGMENTER
from gaitwatch.vision.inpainting import painted_out
from gaitwatch.vision.segmenter import Masks
from harness.yard import TIMES_S, as_frame, crossing


def results(kind, **options):
    return findings(run(Pipeline(kind, **options), map(as_frame, crossing(), TIMES_S))).walks


def refined_by(segmenter):
    return replace(FIXED_CAMERA, stages=(partial(OutlineRefinement, segmenter),))


def energy(walk):
    return np.concatenate([cycle.canvases for cycle in walk.cycles]).mean(axis=0)


def test_each_frame_is_cut_once_however_often_its_walk_is_reported():
    crops = []

    class Counting:
        def segment(self, batch):
            crops.extend(batch)
            return OUTLINE_SEGMENTER.segment(batch)

    walks = results(refined_by(Counting()), provisional=True)
    assert len(walks) > 1
    assert len(crops) == len({each.time_s for walk in walks for each in walk.silhouettes})


def test_the_trackers_outline_stays_where_the_finer_network_sees_nobody():
    class Blind:
        def segment(self, batch):
            return [Masks(0 * crop[0], 0 * crop[0]) for crop in batch]

    (rough,), (kept,), (fine,) = map(results, (replace(FIXED_CAMERA, stages=()), refined_by(Blind()), FIXED_CAMERA))
    assert np.array_equal(energy(kept), energy(rough))
    assert not np.array_equal(energy(fine), energy(rough))


def test_outlines_without_a_background_come_closer_to_a_fixed_cameras():
    (fixed,), (rough,), (fine,) = map(results, (FIXED_CAMERA, replace(NO_BACKGROUND, stages=()), NO_BACKGROUND))
    assert np.linalg.norm(energy(fine) - energy(fixed)) < 0.8 * np.linalg.norm(energy(rough) - energy(fixed))


def test_a_person_is_painted_out_and_the_frames_edge_stays_black():
    wall = np.full((3, 96, 64), 120, np.uint8)
    wall[:, :, :10] = 0
    person = np.zeros((96, 64), np.uint8)
    person[8:90, 12:40] = 255
    assert np.array_equal(painted_out(np.where(person, np.uint8(30), wall), person), wall)
