import cv2
import numpy as np
import pytest

from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.mosaic import Mosaic
from gaitwatch.vision.pose_scene import PoseScene
from gaitwatch.vision.silhouette import Silhouette
from gaitwatch.vision.thumbnail import thumbnail
from gaitwatch.vision.window import Position, Window

WALL = (128 + cv2.GaussianBlur(np.random.default_rng(0).normal(0, 200, (240, 640)), None, 3)).astype(np.uint8)
WALKER = Box(145, 70, 30, 100)
WINDOW = Window.around(Position(WALKER.centre_x, WALKER.centre_y, WALKER.h))
CHROMA = np.full((120, 160), 128, np.uint8)
GUESS = np.zeros((3, 96, 64), np.uint8)


def picture_at(index, with_walker=True):
    """The camera follows the walker along the wall."""
    luma = WALL[:, 8 * index : 8 * index + 320].copy()
    if with_walker:
        luma[WALKER.slices()] = 20
    return Frame(index / 10, (luma, CHROMA, CHROMA))


def crop_of(frame):
    scene = PoseScene()
    scene.show(frame)
    return scene.crop(WINDOW)


def filmed(frames, kept_s=13):
    scene, mosaic = PoseScene(), Mosaic(kept_s)
    for frame in frames:
        scene.show(frame)
        scene.motion(0 * thumbnail(frame.luma))
        mosaic.add(scene, [Silhouette(frame.time_s, WALKER, GUESS[0])])
    return mosaic


def behind(mosaic, index, crop):
    person = np.uint8(255) * (crop_of(picture_at(index))[0] < 40)
    return mosaic.behind(WINDOW, index / 10, crop, person, GUESS)


@pytest.mark.parametrize("index", [0, 10, 19])
@pytest.mark.parametrize("exposure", [0, 25])
def test_the_wall_behind_a_walker_is_taken_from_other_frames(index, exposure):
    brighter = np.array([exposure, 0, 0], np.uint8)[:, None, None]
    found = behind(filmed(map(picture_at, range(20))), index, crop_of(picture_at(index)) + brighter)
    truth = crop_of(picture_at(index, with_walker=False)) + brighter
    assert np.abs(found.astype(int) - truth)[0, 10:86, 22:42].mean() < 3


def test_patches_that_do_not_fit_the_picture_are_not_used():
    assert np.array_equal(behind(filmed(map(picture_at, range(20))), 10, crop_of(picture_at(12))), GUESS)


def test_old_patches_are_forgotten():
    assert np.array_equal(behind(filmed(map(picture_at, range(20)), kept_s=0.05), 19, crop_of(picture_at(19))), GUESS)
