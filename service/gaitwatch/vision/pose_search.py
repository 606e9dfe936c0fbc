"""Chooses the windows in which the pose network looks for new people, since it has no detector of its own."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.vision.box import Box
from gaitwatch.vision.settings import MIN_HEIGHT_PX, PoseSearchSettings
from gaitwatch.vision.window import Position

SPREAD_KERNEL = np.ones((3, 3), np.uint8)  # a frame difference shows only the edges of a body
BODY_WIDTH = 0.4  # heights


class WindowSelector:
    """Ranks a grid of windows of all sizes by how much their motion is shaped like a person, within a budget."""

    def __init__(self, frame_size: tuple[int, int], settings: PoseSearchSettings) -> None:
        self._frame_width = frame_size[0]
        self._settings = settings
        self._windows = _grid(frame_size, settings)  # rows of centre x, centre y and height
        self._tried_s = np.full(len(self._windows), -np.inf)
        self._runs = float(settings.first_runs)  # of the network, left to spend
        self._time_s: float | None = None

    def select(self, motion: Image, people: Sequence[Box], time_s: float) -> Iterator[Position]:
        """The best windows first, while the budget lasts. `people` may grow meanwhile. Call `spend` for each run."""
        settings = self._settings
        if self._time_s is not None:
            earned = settings.runs_per_s * (time_s - self._time_s)
            self._runs = min(self._runs + earned, max(self._runs, settings.saved_runs))
        self._time_s = time_s
        scores = self._scores(motion)
        floor = self._runs - settings.runs_per_search
        while self._runs > max(floor, 0):
            rested = np.minimum((time_s - self._tried_s) / settings.retry_after_s, 1) ** 2
            worth = scores * rested * self._are_clear_of(people)
            best = int(worth.argmax())
            if worth[best] < settings.min_score:
                return
            position = Position(*self._windows[best].tolist())
            self._tried_s[self._are_covered_by(position)] = time_s
            yield position

    def spend(self) -> None:
        self._runs -= 1

    def _scores(self, motion: Image) -> Floats:
        """From 0 to 1: motion in the upper and in the lower body, and little around it. Larger counts for more."""
        totals = cv2.integral(cv2.dilate(motion, SPREAD_KERNEL) // 255)
        x, y, height = self._windows.T * motion.shape[1] / self._frame_width

        def moving(half_width: float, top: float, bottom: float) -> Floats:
            """The moving area of a rectangle about each window's centre, all in heights."""
            x0, x1 = np.clip([x - half_width * height, x + half_width * height], 0, motion.shape[1]).round().astype(int)
            y0, y1 = np.clip([y + top * height, y + bottom * height], 0, motion.shape[0]).round().astype(int)
            return np.asarray((totals[y1, x1] - totals[y0, x1] - totals[y1, x0] + totals[y0, x0]) / height**2)

        upper, lower = moving(BODY_WIDTH / 2, -0.5, 0), moving(BODY_WIDTH / 2, 0, 0.5)
        own_share = (upper + lower) / (moving(BODY_WIDTH, -0.9, 0.9) + 1e-9)
        # A walker whom the camera follows may show nothing but legs.
        fullness = np.sqrt((upper + lower / 10) * lower) / (BODY_WIDTH / 2)
        return np.asarray(np.sqrt(fullness * height / len(motion)) * own_share)

    def _are_clear_of(self, people: Sequence[Box]) -> Floats:
        x, y, height = self._windows.T
        clear = np.ones(len(x), bool)
        for box in people:
            reach = np.maximum(height, box.h)
            clear &= (abs(x - box.centre_x) > self._settings.reach * reach) | (abs(y - box.centre_y) > reach / 2)
        return clear

    def _are_covered_by(self, tried: Position) -> Floats:
        x, y, height = self._windows.T
        near = np.maximum(abs(x - tried.centre_x), abs(y - tried.centre_y)) <= self._settings.reach * tried.height
        return np.asarray(near & (height <= tried.height) & (height * self._settings.size_step**1.5 > tried.height))


def _grid(frame_size: tuple[int, int], settings: PoseSearchSettings) -> Floats:
    width, height = frame_size
    windows: list[tuple[float, float, float]] = []
    size = settings.largest * height
    while not windows or size >= max(settings.smallest * min(frame_size), MIN_HEIGHT_PX):
        step = settings.grid_step * size
        across = np.linspace(0, width, round(width / step) + 3)[1:-1]
        down = np.linspace(size / 2, height - size / 2, round((height - size) / step) + 2)
        windows += [(x, y, size) for x in across for y in down]
        size /= settings.size_step
    return np.array(windows)
