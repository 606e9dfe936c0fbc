"""The mean walker at each source and view. Taking it out leaves what belongs to the person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import KNOTS_DEG, knot_weights
from gaitwatch.recognition.occasions import Occasion

# A mean of few people is mostly those people, so it is drawn towards the next wider one, which counts as this many.
POPULATION_WORTH_PEOPLE = 1.5
SITE_WORTH_PEOPLE = 2.0


@dataclass(frozen=True, eq=False)
class ViewSums:
    """Weighted sums from which a mean can be read at any view, mostly from nearby views."""

    totals: Floats  # (knots, values)
    weights: Floats  # (knots,)

    @classmethod
    def empty(cls, values: int) -> Self:
        return cls(np.zeros((len(KNOTS_DEG), values), np.float32), np.zeros(len(KNOTS_DEG), np.float32))

    @classmethod
    def of(cls, values: Floats, views_deg: Floats, weights: Floats) -> Self:
        shares = knot_weights(views_deg) * np.asarray(weights, np.float32)[:, None]
        return cls(shares.T @ values.astype(np.float32), shares.sum(axis=0))

    def plus(self, value: Floats, view_deg: float, weight: float = 1.0, kept: float = 1.0) -> Self:
        """`kept` is the share of the earlier sums that stays."""
        shares = knot_weights(view_deg) * np.float32(weight)
        return type(self)(kept * self.totals + np.outer(shares, value), kept * self.weights + shares)

    def at(self, view_deg: float) -> tuple[Floats, float]:
        """The sum and its weight."""
        shares = knot_weights(view_deg)
        shares /= shares @ shares  # so that a value at this very view counts once
        return shares @ self.totals, float(shares @ self.weights)


class Centre(NamedTuple):
    """The mean walker at one source and view."""

    point: Floats
    people: float  # of this source and view, behind it


@dataclass(frozen=True, eq=False)
class Centres:
    """The sums behind the site's mean walker, and each source's."""

    site: ViewSums
    sources: dict[str | None, ViewSums]

    @classmethod
    def fit(cls, people: Iterable[Sequence[Occasion]], features: int) -> Self:
        """A person counts once at each source, however many occasions they have there."""
        found: dict[str | None, list[tuple[Floats, float, float]]] = defaultdict(list)
        for own in people:
            counts = Counter(occasion.source for occasion in own)
            for occasion in own:
                found[occasion.source].append((occasion.mean, occasion.view_deg, 1 / counts[occasion.source]))
        sources = {source: ViewSums.of(*map(np.array, zip(*rows, strict=True))) for source, rows in found.items()}
        every = [ViewSums.empty(features), *sources.values()]
        site = ViewSums(np.sum([each.totals for each in every], 0), np.sum([each.weights for each in every], 0))
        return cls(site, sources)

    def at(self, source: str | None, view_deg: float) -> Centre:
        site_total, site_people = self.site.at(view_deg)
        if source not in self.sources:
            return Centre(site_total / (site_people + POPULATION_WORTH_PEOPLE), 0.0)
        total, people = self.sources[source].at(view_deg)
        elsewhere = (site_total - total) / (site_people - people + POPULATION_WORTH_PEOPLE)
        return Centre((total + SITE_WORTH_PEOPLE * elsewhere) / (people + SITE_WORTH_PEOPLE), people)
