"""Tells whether the camera itself moves, from the optical flow of points all over the picture."""

import math
from collections import deque

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image

# Sizes are in thumbnail pixels.
MAX_POINTS, MIN_POINTS = 120, 12
POINT_SPACING_PX = 12  # so that one busy object cannot outvote the rest of the picture
MIN_CORNER_QUALITY = 1e-4  # of the best corner's: grass and plaster must count too
FLOW_WINDOW = (15, 15)
MIN_TEXTURE = 1e-5  # OpenCV's least eigenvalue, below which a point is on a blank wall
ROUND_TRIP_PX = 0.5  # a point that is followed there and back must return this near
AT_REST_PX = 0.25
AT_REST_SHARE = 0.3  # of the points: leaves, rain and lorries leave more at rest, and a burnt-in caption fewer
GLANCE_STEP, GLANCE_SHARE = 6, 0.6  # of every so many points: with this many at rest, the others are not followed
PARALLAX = 0.25  # of a point's movement, by which it may differ from the whole picture's
AGREEING_SHARE = 0.2  # of the points: on a blank wall, shadows move fewer in one way
MEMORY_S = 1.0
MAX_STEP_S = 0.5  # between two pictures that are compared


class CameraMotion:
    """How far the view has lately moved."""

    def __init__(self) -> None:
        self.step: Floats | None = None  # the latest 3×3 map from one picture to the next; None if unmeasured
        self._picture: Image | None = None
        self._time_s = self._unmeasured_s = -math.inf
        self._steps: deque[tuple[float, Floats]] = deque()

    def add(self, time_s: float, picture: Image, people: Image) -> None:
        """`picture` is a thumbnail, and `people` a mask of where not to look."""
        self.step = None
        if self._picture is not None and time_s - self._time_s <= MAX_STEP_S:
            self.step = view_change(self._picture, picture, people)
            if self.step is None:
                self._unmeasured_s = time_s
        if self.step is not None:
            self._steps.append((time_s, self.step))
        while self._steps and time_s - self._steps[0][0] > MEMORY_S:
            self._steps.popleft()
        self._picture = picture
        self._time_s = time_s

    @property
    def is_measured(self) -> bool:
        """Whether every step within `MEMORY_S` could be."""
        return self._time_s - self._unmeasured_s > MEMORY_S

    def travel(self) -> float:
        """The farthest that the view was from the present one within `MEMORY_S`, as a share of the picture's size."""
        if self._picture is None:
            return 0.0
        rows, columns = self._picture.shape
        # The quarters' centres, which a zoom or a roll moves too.
        start = places = np.array([[1, 3, 1, 3], [1, 1, 3, 3], [4, 4, 4, 4]]) * [[columns], [rows], [1]] / 4
        farthest = 0.0
        for _, step in reversed(self._steps):
            places = step @ places
            farthest = max(farthest, float(np.linalg.norm(places - start, axis=0).mean()))
        return farthest / math.sqrt(rows * columns)

    def moving_steps(self) -> int:
        """How many of the steps within `MEMORY_S` showed any movement. A knock or a cut gives one."""
        return sum(not np.array_equal(step, np.eye(3)) for _, step in self._steps)


def view_change(before: Image, after: Image, people: Image) -> Floats | None:
    """The shift, roll and zoom from one thumbnail to the next, as a 3×3 map. None if too little can be followed."""
    corners = cv2.goodFeaturesToTrack(before, MAX_POINTS, MIN_CORNER_QUALITY, POINT_SPACING_PX, mask=~people)
    if corners is None:
        return None
    if len(corners) >= 2 * MIN_POINTS and _are_at_rest(before, after, corners[::GLANCE_STEP].copy()):
        return np.eye(3)
    moved, found = _flow(before, after, corners)
    returned, found_again = _flow(after, before, moved)
    followed = found & found_again & (np.linalg.norm(returned - corners, axis=2).ravel() < ROUND_TRIP_PX)
    if followed.sum() < MIN_POINTS:
        return None
    starts, ends = corners[followed], moved[followed]
    distances = np.linalg.norm(ends - starts, axis=2)
    if np.mean(distances < AT_REST_PX) >= AT_REST_SHARE:
        return np.eye(3)
    similarity, _ = cv2.estimateAffinePartial2D(starts, ends, method=cv2.LMEDS)
    if similarity is None:
        return None
    errors = np.linalg.norm(cv2.transform(starts, similarity) - ends, axis=2)
    agreeing = np.count_nonzero(errors < np.maximum(AT_REST_PX, PARALLAX * distances))
    return np.vstack([similarity, (0, 0, 1)]) if agreeing >= AGREEING_SHARE * len(corners) else None


def _are_at_rest(before: Image, after: Image, points: Floats) -> bool:
    moved, found = _flow(before, after, points)
    return bool(np.mean(found & (np.linalg.norm(moved - points, axis=2).ravel() < AT_REST_PX)) >= GLANCE_SHARE)


def _flow(before: Image, after: Image, points: Floats) -> tuple[Floats, Floats]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=FLOW_WINDOW, minEigThreshold=MIN_TEXTURE
    )
    return moved, found.ravel() > 0
