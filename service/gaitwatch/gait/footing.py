"""Where a walker goes, whatever the camera does: the foot on the ground slides backwards under the body."""

from collections.abc import Sequence

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import COLUMNS, ROWS
from gaitwatch.vision.silhouette import Silhouette

SOLE_ROWS = 3  # of the canvas
SPEEDS = np.linspace(-2.5, 2.5, 101)  # heights per second, up to a run
MAX_INTERVAL_S = 0.2  # between two frames in which the same foot is down
SHIFTS = np.arange(1 - COLUMNS, COLUMNS)
MIN_SPEED = 0.15  # less is noise, or a walk towards the camera
# The feet give 0.5 to 1.1 times the boxes' speed from a fixed camera. Beyond this, the camera has taken up part of it.
FOLLOWED_RATIO = 1.2


def speed_across(silhouettes: Sequence[Silhouette], canvases: Image) -> float:
    """Heights per second, rightwards; 0 if too little to tell. Good for the direction, and too rough for a stride."""
    soles = np.gradient(canvases[:, -SOLE_ROWS:].mean(axis=1), axis=1)  # heels and toes
    matches = np.zeros(len(SPEEDS))
    for before, after, interval_s in zip(soles, soles[1:], np.diff(travel.times(silhouettes)), strict=False):
        if interval_s <= MAX_INTERVAL_S:
            matches += np.interp(SPEEDS * interval_s * ROWS, SHIFTS, np.correlate(before, after, "full"))
    speed = float(SPEEDS[matches.argmax()])
    return speed if matches.any() and abs(speed) > MIN_SPEED else 0.0


def outpaces_boxes(silhouettes: Sequence[Silhouette], canvases: Image) -> bool:
    """Whether the feet cover more ground than the boxes do, as when the camera follows the walker."""
    by_boxes = abs(float(travel.velocity(silhouettes)[0]))
    return abs(speed_across(silhouettes, canvases)) > max(FOLLOWED_RATIO * by_boxes, 2 * MIN_SPEED)
