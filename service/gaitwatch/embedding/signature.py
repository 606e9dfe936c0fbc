"""A walk as the population model sees it: what stays the same about a person from day to day."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.harmonics import CHANNELS, AlignedCycle
from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.views import View
from gaitwatch.gait.walk import Walk


@dataclass(frozen=True, eq=False)
class Signature:
    rows: Floats  # (cycles, 1 + features) float32: the view in degrees, then the features

    @classmethod
    def of(cls, walk: Walk) -> Self:
        return cls.of_cycles([AlignedCycle.of(cycle) for cycle in walk.cycles], walk.cycles[0].sideways)

    @classmethod
    def of_cycles(cls, cycles: Sequence[AlignedCycle], sideways: bool) -> Self:
        images = np.array([cycle.harmonics() for cycle in cycles])
        timing = np.array([(cycle.period_s, cycle.stride_across) for cycle in cycles])
        rows = population_model().embed(images, timing)
        if not sideways:
            # Which way a frontal walker faces is chance, so both count.
            rows = (rows + population_model().embed(images[..., ::-1], timing)) / 2
        return cls(rows)

    @classmethod
    def of_energy(cls, image: Floats) -> Self:
        """From a finished energy image, which has no motion or timing."""
        images = np.zeros((1, CHANNELS, *image.shape))
        images[0, 0] = image
        return cls(population_model().embed(images, np.zeros((1, 2))))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(np.frombuffer(data, "<f4", offset=2).reshape(int.from_bytes(data[:2], "little"), -1))

    def to_bytes(self) -> bytes:
        return self.cycles.to_bytes(2, "little") + self.rows.astype("<f4").tobytes()

    @property
    def cycles(self) -> int:
        return len(self.rows)

    @property
    def features(self) -> Floats:
        return self.rows[:, 1:]

    @cached_property
    def view_deg(self) -> float:
        """0 from the side, 90 from the front or back."""
        return min(max(float(self.rows[:, 0].sum()) / self.cycles, 0.0), 90.0)

    @cached_property
    def view(self) -> View:
        return View.at(self.view_deg)
