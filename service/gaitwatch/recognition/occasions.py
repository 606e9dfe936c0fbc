"""Groups a person's walks by occasion. An average over days or cameras would resemble none of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import Statistics
from gaitwatch.embedding.signature import Signature

SAME_DAY_S = 12 * 3600
SAME_VIEW_DEG = 35.0
# Cosines with an occasion's mean. Only a clear misfit leaves a named source's day. Without a source, the
# time of enrolment says little, so a walk must look like the same day.
MISFIT_BELOW = 0.2
SAME_DAY_FROM = 0.42


@dataclass(frozen=True, eq=False)
class LabelledWalk:
    """An enrolled walk, with what is known of how it was filmed."""

    signature: Signature
    source: str | None = None
    recording: str | None = None
    enrolled_at: float = 0.0
    doubtful: bool = False  # it may be someone else's

    def shares_day_with(self, other: Self) -> bool:
        return self.source == other.source and abs(self.enrolled_at - other.enrolled_at) <= SAME_DAY_S


@dataclass(frozen=True, eq=False)
class Sample:
    """A walk in the population's standard coordinates."""

    cycles: Floats  # (cycles, features)
    view_deg: float

    @classmethod
    def of(cls, signature: Signature, statistics: Statistics) -> Self:
        offsets = statistics.offsets(signature.features, signature.view_deg)
        return cls(offsets @ statistics.whitener, signature.view_deg)

    @property
    def mean(self) -> Floats:
        return np.asarray(self.cycles.mean(axis=0))


@dataclass(frozen=True, eq=False)
class Occasion:
    """One person's walks from one source, day and view. Each occasion gives a template."""

    walks: Sequence[LabelledWalk]
    samples: Sequence[Sample]

    @property
    def doubtful(self) -> bool:
        return 2 * sum(walk.doubtful for walk in self.walks) > len(self.walks)

    @property
    def source(self) -> str | None:
        return self.walks[0].source

    @cached_property
    def view_deg(self) -> float:
        return sum(sample.view_deg for sample in self.samples) / len(self.samples)

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(sum(sample.mean for sample in self.samples) / len(self.samples))

    def shares_day_with(self, other: Self) -> bool:
        """As far as is known: the source, and the day of enrolment."""
        return self.walks[0].shares_day_with(other.walks[0])

    def without(self, index: int) -> Self:
        kept = [place for place in range(len(self.walks)) if place != index]
        return type(self)([self.walks[place] for place in kept], [self.samples[place] for place in kept])


def occasions(walks: Sequence[LabelledWalk], statistics: Statistics) -> list[Occasion]:
    """`walks` come oldest first. A damaged signature is left out, since it would spoil every mean."""
    found: list[Occasion] = []
    for walk in walks:
        sample = Sample.of(walk.signature, statistics)
        if not np.isfinite(sample.cycles).all():
            continue
        fits = [_fit(occasion, walk, sample) for occasion in found]
        if fits and max(fits) >= 0:
            best = fits.index(max(fits))
            found[best] = Occasion([*found[best].walks, walk], [*found[best].samples, sample])
        else:
            found.append(Occasion([walk], [sample]))
    return found


def cosine(one: Floats, other: Floats) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-12))


def _fit(occasion: Occasion, walk: LabelledWalk, sample: Sample) -> float:
    """Negative if the walk does not belong."""
    first = occasion.walks[0]
    if not walk.shares_day_with(first) or abs(sample.view_deg - occasion.view_deg) > SAME_VIEW_DEG:
        return -1.0
    same_recording = walk.recording is not None and walk.recording == first.recording
    return cosine(sample.mean, occasion.mean) - (MISFIT_BELOW if walk.source or same_recording else SAME_DAY_FROM)
