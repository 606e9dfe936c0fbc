"""What the pipeline reports: walks, and the stretches that gave none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait import footing
from gaitwatch.gait.reasons import ADVICE, Fault, Reason
from gaitwatch.vision.silhouette import Silhouette


@dataclass(frozen=True)
class Cycle:
    """Two steps. `quality` says how periodic the legs were, from 0 to 1."""

    silhouettes: Sequence[Silhouette]
    canvases: Image = field(compare=False, repr=False)  # the same outlines, normalised
    period_s: float
    sideways: bool
    quality: float

    @property
    def facing(self) -> int:
        """By the feet alone, so also from a moving camera: 1 to the right, -1 to the left, 0 if they do not say."""
        return int(np.sign(footing.speed_across(self.silhouettes, self.canvases)))


@dataclass(frozen=True)
class Walk:
    """One person's cycles in one direction. It is not `final` while it is still going on."""

    track: int
    cycles: Sequence[Cycle]
    frame_size: tuple[int, int]
    final: bool = True
    colours: tuple[float, ...] = ()  # of the clothes: they may tell two tracks apart, and never name anyone

    @property
    def silhouettes(self) -> list[Silhouette]:
        return [silhouette for cycle in self.cycles for silhouette in cycle.silhouettes]

    @property
    def start_s(self) -> float:
        return self.cycles[0].silhouettes[0].time_s

    @property
    def end_s(self) -> float:
        return self.cycles[-1].silhouettes[-1].time_s

    @property
    def cycle_s(self) -> float:
        return fmean(cycle.period_s for cycle in self.cycles)

    @property
    def quality(self) -> float:
        return fmean(cycle.quality for cycle in self.cycles)


@dataclass(frozen=True)
class Skipped:
    """A span of a track, or of a whole recording, that gave no walk."""

    start_s: float
    end_s: float
    reason: Reason
    track: int | None = None
    fault: Fault | None = None  # if an option would mend it

    @property
    def advice(self) -> str:
        return self.fault.advice if self.fault else ADVICE[self.reason]


def main_cause(skipped: Sequence[Skipped]) -> Skipped:
    """Why a recording gave no walk: a fault that can be mended, or else its longest stretch."""
    return max(skipped, key=lambda stretch: (stretch.fault is not None, stretch.end_s - stretch.start_s))
