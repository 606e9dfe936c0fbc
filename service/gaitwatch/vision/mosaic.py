"""The background behind a walker whom the camera follows, pieced together from just before and after."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.vision.box import Box
from gaitwatch.vision.pose_scene import PoseScene
from gaitwatch.vision.sampling import resample
from gaitwatch.vision.silhouette import Silhouette
from gaitwatch.vision.window import COLUMNS, ROWS, Position, Window

PATCH_SIZE = (3 * COLUMNS, ROWS + 24)  # a height to either side: the ground that a walker covers in `REACH_S`
PATCH_EVERY_S = 0.15
REACH_S = 1.3  # over longer, errors in the camera's motion add up
MARGIN = 0.1  # heights around a person's box, for the feet and head that a rough mask lacks
MAX_PATCHES = 16  # for one window: all that one walker leaves within reach
UNKNOWN = 256  # sorts after every grey level
# Parallax or a misjudged motion shows beside the person, where the true background is in view.
AROUND_KERNEL = np.ones((9, 9), np.uint8)
MISFIT_LEVELS, MAX_MISFIT_SHARE = 12, 0.2


class Patch(NamedTuple):
    """The surroundings of one person at one time."""

    time_s: float
    from_world: Floats  # 3×3
    pixels: Image  # (rows, columns, 4): Y, U, V, and 255 where they show the background


class Mosaic:
    """Keeps patches of a `PoseScene` for `kept_s`, placed by the camera's motion."""

    def __init__(self, kept_s: float) -> None:
        self._kept_s = kept_s
        self._patches: deque[Patch] = deque()
        self._to_world: dict[float, Floats] = {}  # from the frame, by time

    def add(self, scene: PoseScene, silhouettes: Sequence[Silhouette]) -> None:
        """Takes the scene's present frame, which has at least one person in it."""
        time_s = silhouettes[0].time_s
        people = [each.box for each in silhouettes]
        self._to_world[time_s] = scene.to_world
        self._forget(time_s - self._kept_s)
        if self._patches and time_s - self._patches[-1].time_s < PATCH_EVERY_S:
            return
        for box in people:
            window = Window.around(Position(box.centre_x, box.centre_y, box.h), PATCH_SIZE)
            from_world = np.linalg.inv(scene.to_world @ window.to_frame())
            self._patches.append(Patch(time_s, from_world, _without(people, scene.crop(window), window)))

    def behind(self, window: Window, time_s: float, picture: Image, person: Image, guess: Image) -> Image:
        """`guess`, replaced wherever the background was seen. It stays if the patches don't fit `picture`."""
        views = self._views(window, time_s)
        if not views:
            return guess
        median, is_seen = _median(np.array(views))
        is_seen &= picture[1] > 0
        around = is_seen & (cv2.dilate(above(person), AROUND_KERNEL) == 0)
        if not around.any():
            return guess
        differences = picture[0][around] - median[0][around]
        exposure = round(float(np.median(differences)))
        if np.mean(np.abs(differences - exposure) > MISFIT_LEVELS) > MAX_MISFIT_SHARE:
            return guess
        median[0] += exposure
        return np.where(is_seen, median.clip(0, 255), guess).astype(np.uint8)

    def _views(self, window: Window, time_s: float) -> list[Image]:
        """The patches from around this time that hold the window's centre, each resampled to the window."""
        if time_s not in self._to_world:
            return []
        to_world = self._to_world[time_s] @ window.to_frame()
        centre = (window.size[0] / 2, window.size[1] / 2, 1)
        views: list[Image] = []
        for patch in sorted(self._patches, key=lambda patch: abs(patch.time_s - time_s)):
            if abs(patch.time_s - time_s) > REACH_S or len(views) == MAX_PATCHES:
                break
            to_patch = patch.from_world @ to_world
            x, y, _ = to_patch @ centre
            if 0 < x < PATCH_SIZE[0] and 0 < y < PATCH_SIZE[1] and abs(patch.time_s - time_s) >= PATCH_EVERY_S:
                views.append(resample(patch.pixels, to_patch, window.size))
        return views

    def _forget(self, before_s: float) -> None:
        while self._patches and self._patches[0].time_s < before_s:
            self._patches.popleft()
        while (oldest_s := next(iter(self._to_world))) < before_s:
            del self._to_world[oldest_s]


def _without(people: Sequence[Box], planes: Image, window: Window) -> Image:
    is_background = above(planes[1], 0)  # the planes are zero beyond the frame's edge
    is_background = cv2.erode(is_background, np.ones((3, 3), np.uint8))
    for box in people:
        padded = box.padded(MARGIN * box.h)
        in_window = padded._replace(x=padded.x - window.left, y=padded.y - window.top).scaled(1 / window.pixel)
        is_background[in_window.slices()] = 0
    return np.dstack([*planes, is_background])


def _median(views: Image) -> tuple[Floats, Image]:
    """Of each pixel's known values, as planes; and where there is any. Shadows and passers-by drop out."""
    is_known = views[..., 3:] == 255
    ordered = np.sort(np.where(is_known, views[..., :3].astype(np.int16), UNKNOWN), axis=0)
    counts = is_known.sum(axis=0, keepdims=True)
    lower = np.take_along_axis(ordered, np.maximum(counts - 1, 0) // 2, axis=0)[0]
    upper = np.take_along_axis(ordered, counts // 2, axis=0)[0]
    return ((lower + upper) // 2).transpose(2, 0, 1), counts[0, ..., 0] > 0
