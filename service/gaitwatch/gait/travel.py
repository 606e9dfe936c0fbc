"""Where a walker goes, in their own heights, read from their boxes."""

from collections.abc import Sequence
from math import log
from statistics import median

import numpy as np

from gaitwatch.arrays import Flags, Floats
from gaitwatch.vision.silhouette import Silhouette

# An uncalibrated camera gives no distance. A walker this many heights away is typical.
ASSUMED_DISTANCE = 3.0
FROM_EITHER_END = (slice(None), slice(None, None, -1))


def is_known(silhouettes: Sequence[Silhouette]) -> bool:
    return all(silhouette.anchored for silhouette in silhouettes)


def path(silhouettes: Sequence[Silhouette]) -> Floats:
    """(frames, 2): rightwards, and roughly towards the camera. All zeros if the camera moved."""
    if not is_known(silhouettes):
        return np.zeros((len(silhouettes), 2))
    boxes = [silhouette.box for silhouette in silhouettes]
    stature = median(box.h for box in boxes)
    return np.array([((x + w / 2) / stature, (y + h) / stature + ASSUMED_DISTANCE * log(h)) for x, y, w, h in boxes])


def velocity(silhouettes: Sequence[Silhouette]) -> Floats:
    """Heights per second along the two axes of `path`."""
    times_s = times(silhouettes)
    centred_s = times_s - times_s.mean()
    return np.asarray(centred_s @ path(silhouettes) / (centred_s @ centred_s + 1e-9))


def wavering(silhouettes: Sequence[Silhouette]) -> float:
    """How far the path strays from steady progress, as a share of the distance covered."""
    times_s = times(silhouettes)
    pace = velocity(silhouettes)
    strays = path(silhouettes) - times_s[:, None] * pace
    return float(np.linalg.norm(strays.std(axis=0)) / (np.linalg.norm(pace) * np.ptp(times_s) + 1e-9))


def under_way(silhouettes: Sequence[Silhouette], pause_radius: float, pause_s: float) -> Flags:
    """False for the frames of a pause at the very start or end."""
    times_s = times(silhouettes)
    places = path(silhouettes)
    moving = np.ones(len(places), bool)
    for order in FROM_EITHER_END:
        distances = np.linalg.norm(places[order] - places[order][0], axis=1)
        waiting = np.logical_and.accumulate(distances < pause_radius)
        if np.ptp(times_s[order][waiting]) > pause_s:
            moving[order] &= ~waiting
    return moving


def times(silhouettes: Sequence[Silhouette]) -> Floats:
    return np.array([silhouette.time_s for silhouette in silhouettes])
