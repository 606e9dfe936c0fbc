"""How much of some sign of motion each place in a picture shows while nobody is there."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitwatch.arrays import Floats

MARGIN = 1.5  # times the level that was seen
FADING = 0.999  # at each use, so that a tolerance outlasts a lull in the wind
REACH = 0.06  # of the picture's height: a few samples do not show each leaf at its worst
GAP = 0.2  # of that height: rain falls between the streaks of the samples too


class Tolerance:
    """Learns the levels between `floor` and `cap`. Lower ones need no excuse, and higher ones are traffic.

    Wherever it learns anything, it tolerates at least `least`.
    """

    def __init__(self, floor: float, cap: float, least: float = 0.0) -> None:
        self._floor = floor
        self._cap = cap
        self._least = least
        self._levels: Floats | None = None

    @property
    def is_raised(self) -> bool:
        return self._levels is not None

    def levels(self, shape: tuple[int, ...]) -> Floats | float:
        """For a map of this shape; 0 wherever nothing was learned."""
        faded = max(self._floor, self._least / 2)
        if self._levels is None or self._levels.shape != shape or self._levels.max() < faded:
            self._levels = None
            return 0.0
        self._levels *= FADING
        return self._levels

    def learn(self, samples: Sequence[Floats]) -> None:
        """Maps in order of time. Only what shows both early and late is learned, which a passing thing does not."""
        if len(samples) < 2 or len({sample.shape for sample in samples}) > 1:
            return
        middle = len(samples) // 2
        early = _envelope(samples[:middle])
        late = _envelope(samples[middle:])
        lasting = np.minimum(early, late)
        is_restless = (lasting > self._floor) & (np.maximum(early, late) < self._cap)
        if is_restless.any():
            learned = np.maximum(MARGIN * lasting, self._least) * is_restless
            self._levels = np.maximum(learned, self.levels(lasting.shape))


def _envelope(samples: Sequence[Floats]) -> Floats:
    reach, gap = (np.ones((2 * round(share * len(samples[0])) + 1,) * 2, np.uint8) for share in (REACH, GAP / 2))
    return cv2.morphologyEx(cv2.dilate(np.max(samples, axis=0), reach), cv2.MORPH_CLOSE, gap)
