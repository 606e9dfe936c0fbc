"""Follows a camera's shake, drift, zoom and exposure, so that they are not taken for motion."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.vision.sampling import resample

GRID_STEP_PX = 5
BORDER_PX = 3
MIN_SAMPLES = 60
REWEIGHTINGS = 3
# Keeps a blank wall from suggesting movement: (gain, offset, x, y, zoom).
DAMPING = np.diag([2000.0, 0.01, 60, 60, 1e5])


@dataclass(frozen=True)
class Alignment:
    """How to redraw the background so that it matches the present frame."""

    to_background: Floats = field(default_factory=lambda: np.eye(3))  # in thumbnail pixels
    gain: float = 1.0
    offset: float = 0.0

    def placement(self, scale: float) -> Floats:
        """The map from frame to background for an image `scale` times the thumbnail's size."""
        placement = self.to_background.copy()
        placement[:2, 2] *= scale
        return placement

    def moved(self, plane: Image, scale: float = 1.0) -> Image:
        return resample(plane, self.placement(scale), plane.shape[::-1], cv2.BORDER_REPLICATE)

    def exposed(self, luma: Image) -> Image:
        return cv2.addWeighted(luma, self.gain, luma, 0, self.offset)

    def refined(self, expected: Image, seen: Image, people: Image) -> "Alignment":
        """One robust Gauss-Newton step from `expected`, which this alignment drew, towards `seen`."""
        grid = np.s_[BORDER_PX:-BORDER_PX:GRID_STEP_PX, BORDER_PX:-BORDER_PX:GRID_STEP_PX]
        rows, columns = (index * GRID_STEP_PX + BORDER_PX for index in np.nonzero(people[grid] == 0))
        if len(rows) < MIN_SAMPLES:
            return self
        level = expected[rows, columns].astype(np.float32)
        slope_x, slope_y = (slope[rows, columns] / 8 for slope in cv2.spatialGradient(expected))
        middle_y, middle_x = expected.shape[0] / 2, expected.shape[1] / 2
        outward = slope_x * (columns - middle_x) + slope_y * (rows - middle_y)
        mean_level = level.mean()
        design = np.stack([level - mean_level, np.ones(len(rows)), slope_x, slope_y, outward])
        change = seen[rows, columns] - level
        misfit = change - np.partition(change, len(change) // 2)[len(change) // 2]
        for _ in range(REWEIGHTINGS):
            spread = 2 * np.abs(misfit).mean() + 0.5
            weighted = design / (1 + (misfit / spread) ** 2) ** 2
            step = np.linalg.solve(weighted @ design.T + DAMPING, weighted @ change)
            misfit = change - step @ design
        gain, offset, x, y, zoom = step.tolist()
        motion = np.array([[1 + zoom, 0, x - zoom * middle_x], [0, 1 + zoom, y - zoom * middle_y], [0, 0, 1]])
        offset += self.offset * (1 + gain) - gain * float(mean_level)
        return Alignment(self.to_background @ motion, self.gain * (1 + gain), offset)
