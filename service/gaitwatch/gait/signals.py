"""Numbers that rise and fall with the steps. Each takes canvases, (frames, rows, columns), and is in heights."""

import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.gait.canvas import COLUMNS, ROWS

ACROSS = (np.arange(COLUMNS) + 0.5 - COLUMNS / 2) / ROWS
# Bands of the body, as fractions of the height from the top
KNEES, SHINS, FEET = (0.66, 0.76), (0.7, 0.96), (0.88, 1.0)


def leg_spread(canvases: Image) -> Floats:
    """Seen from the side, peaks at each heel strike: twice a cycle."""
    profile = _profile(canvases, SHINS)
    return np.asarray(np.sqrt(np.maximum(profile @ ACROSS**2 - (profile @ ACROSS) ** 2, 0)))


def foot_swing(canvases: Image) -> Floats:
    """Seen from the front or back, leans towards the lower foot: once a cycle."""
    return np.asarray((_profile(canvases, FEET) - _profile(canvases, KNEES)) @ ACROSS)


def _profile(canvases: Image, band: tuple[float, float]) -> Floats:
    mass = canvases[:, round(band[0] * ROWS) : round(band[1] * ROWS)].sum(axis=1, dtype=np.float32)
    return np.asarray(mass / (mass.sum(axis=1, keepdims=True) + 1e-6))
