"""A cycle as a few images: its energy image, and how each pixel beats with the steps."""

from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.embedding.population import population_model
from gaitwatch.gait import travel
from gaitwatch.gait.cycles import SIDEWAYS_SPEED, fit_rhythm
from gaitwatch.gait.walk import Cycle

CHANNELS = 6
BEATS = (2, 4, 1)  # per cycle
RIDGE = 0.3  # steadies the fit when a low frame rate samples the same phases again and again


class AlignedCycle(NamedTuple):
    """A cycle's outlines on the common canvas, facing right, each with its phase."""

    canvases: Image
    phases: Floats
    period_s: float
    stride_across: float  # heights covered across the picture in one cycle; 0 if unknown

    @classmethod
    def of(cls, cycle: Cycle) -> Self:
        canvases = cycle.canvases[..., :: -1 if faces_left(cycle) else 1]
        times_s = travel.times(cycle.silhouettes)
        rhythm = fit_rhythm(times_s, canvases, np.array([cycle.period_s]), cycle.sideways)
        return cls(canvases, rhythm.phases(times_s), cycle.period_s, abs(_speed_across(cycle)) * cycle.period_s)

    def harmonics(self) -> Floats:
        """(CHANNELS, rows, columns): the mean from 0 to 1; the cosine and sine parts at the step rate
        and at twice it; and the strength of the once-a-cycle part, whose sign an outline cannot tell."""
        angles = 2 * np.pi * self.phases[:, None] * BEATS
        waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(len(angles), -1)
        design = np.column_stack([np.ones(len(waves)), waves])
        fitting = np.linalg.solve(design.T @ design + RIDGE * np.diag([0] + [1] * waves.shape[1]), design.T)
        images = np.tensordot((fitting / 255).astype(np.float32), self.canvases.astype(np.float32), axes=1)
        return np.concatenate([images[:-2], np.hypot(images[-2], images[-1])[None]])


def faces_left(cycle: Cycle) -> bool:
    """By the direction of travel, or by the outlines where that is unknown."""
    speed = _speed_across(cycle)
    return speed < 0 if speed else population_model().faces_left(cycle.canvases.mean(axis=0))


def _speed_across(cycle: Cycle) -> float:
    """0 for masks that stay centred on the walker."""
    speed = float(travel.velocity(cycle.silhouettes)[0])
    return 0.0 if cycle.sideways and abs(speed) < SIDEWAYS_SPEED / 3 else speed
