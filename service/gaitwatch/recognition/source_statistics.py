"""What a source's passers-by show, without labels: its mean walker, and how alike its strangers are.

Only fading sums are held. A camera shifts everyone a little, and one person lies much further from the mean. So the
longer the shift that the sums show, the fewer people they must hold, and the less they count.
"""

from dataclasses import dataclass, replace
from io import BytesIO
from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.recognition.calibration import NO_SPREADS, Spreads
from gaitwatch.recognition.centres import ViewSums

REMEMBERED_WALKS = 60  # enough for a mean, and few enough to follow a camera that was moved
USUAL_SHIFT = 0.38  # a source's squared distance from another's mean, over a walk's
CENTRE_WORTH_WALKS = 5.0  # what the enrolled people's mean counts as, beside the passers-by's
MANY_WALKS = 20
MANY_PEOPLE_LENGTH = 0.33  # the mean's squared length over a walk's: two people give about 0.45, and a crowd 0.2
NO_POINTS = ViewSums.empty(1)  # widens to the first walk's length


class SourceUpdate(NamedTuple):
    """What one walk adds."""

    point: Floats  # in standard coordinates
    view_deg: float
    measured: Floats  # see `calibration.measure`


@dataclass(frozen=True, eq=False)
class SourceStatistics:
    """Exponentially fading sums over the walks that have passed one source."""

    points: ViewSums = NO_POINTS  # each walk's point, then its squared length
    spreads: Spreads = NO_SPREADS
    walks: int = 0

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        totals, weights, squares, freedom, walks = np.load(BytesIO(data), allow_pickle=False).values()
        return cls(ViewSums(totals, weights), Spreads(ViewSums(squares, freedom)), int(walks))

    def to_bytes(self) -> bytes:
        file = BytesIO()
        spreads = self.spreads.sums
        np.savez(file, self.points.totals, self.points.weights, spreads.totals, spreads.weights, self.walks)
        return file.getvalue()

    @property
    def holds_many_people(self) -> bool:
        """Until then the sums may resemble one person, and must not be stored."""
        totals = self.points.totals
        weights = self.points.weights
        means = np.sum(totals[:, :-1] ** 2, axis=1) / np.maximum(weights, 1e-6)
        return self.walks >= MANY_WALKS and bool(means.sum() <= MANY_PEOPLE_LENGTH * totals[:, -1].sum())

    def shareable(self) -> Self:
        """Without the views at which only a few walks were seen."""
        kept = self.points.weights >= MANY_WALKS / 4
        return replace(self, points=ViewSums(self.points.totals * kept[:, None], self.points.weights * kept))

    def plus(self, update: SourceUpdate) -> Self:
        point, view_deg, measured = update
        kept = 1 - 1 / REMEMBERED_WALKS
        points = self.points.plus(np.append(point, point @ point), view_deg, kept=kept)
        return type(self)(points, self.spreads.plus(measured, view_deg, kept), self.walks + 1)

    def shift(self, centre: Floats, view_deg: float) -> tuple[Floats, float]:
        """From the enrolled people's `centre` towards this source's mean, and the share of the way that it goes."""
        total, walks = self.points.at(view_deg)
        if walks < 1:
            return np.zeros_like(centre), 0.0
        mean = total[:-1] / walks
        square = total[-1] / walks
        shift = mean - centre
        length = float(shift @ shift / (square - 2 * mean @ centre + centre @ centre + 1e-6))
        trust = min(USUAL_SHIFT / max(length, 1e-6), walks / (walks + CENTRE_WORTH_WALKS))
        return (trust * shift).astype(np.float32), trust
