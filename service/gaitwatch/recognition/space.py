"""The site's ELDA space, in which walks are compared.

Both scatters start as the rendered population's, and grow into the site's own as people are enrolled.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import Statistics
from gaitwatch.recognition.centres import Centres
from gaitwatch.recognition.elda import weighted_between_scatter
from gaitwatch.recognition.occasions import Occasion
from gaitwatch.recognition.projection import leading_directions

# What the population's scatters count as, beside the site's. Occasions count least: they differ in so many ways that
# a few of them teach little, and what they suppress is what names a person within one day.
WITHIN_WORTH_WALKS = 330
WITHIN_WORTH_OCCASIONS = 800
BETWEEN_WORTH_PEOPLE = 2000
MAX_OCCASIONS = 8  # of a person, the latest: nobody shapes the space alone
MAX_WALKS = 8  # of an occasion, the latest


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9)))


def evened(between_variances: Floats) -> Floats:
    """Weights for ELDA's components. Unweighted, the few strongest let strangers of one build look alike."""
    return np.asarray((1 + np.maximum(between_variances, 0)) ** -0.25)


@dataclass(frozen=True, eq=False)
class Space:
    """A linear projection of standardised features."""

    components: Floats  # (features, components). All are kept: real people differ where rendered ones do not

    @classmethod
    def fit(cls, people: Sequence[Sequence[Occasion]], centres: Centres, statistics: Statistics) -> Self:
        undoubted = ([each for each in own if not each.doubtful] for own in people)
        trusted = [own[-MAX_OCCASIONS:] for own in undoubted if own]
        days = [np.array([each.mean - centres.at(each.source, each.view_deg).point for each in own]) for own in trusted]
        walks = [np.array([walk.mean for walk in each.samples[-MAX_WALKS:]]) for own in trusted for each in own]
        within = _within_scatter(days, walks, len(statistics.between))
        between = _between_scatter(np.array([own.mean(axis=0) for own in days], float), statistics.between)
        directions = leading_directions(between, within, len(within))
        variances = np.sum(directions @ between * directions, axis=1)
        return cls((directions.T * evened(variances)).astype(np.float32))

    def project(self, offsets: Floats) -> Floats:
        """At unit length."""
        return unit(offsets @ self.components)

    def part_along(self, offset: Floats, direction: Floats) -> Floats:
        """The part of an offset that the space sees along one of its unit directions."""
        return np.asarray((offset @ self.components @ direction) * (direction @ self._inverse))

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self.components)


def _within_scatter(days: Sequence[Floats], walks: Sequence[Floats], features: int) -> Floats:
    scatter = np.eye(features)
    weight = 1.0
    for groups, population_worth in ((days, WITHIN_WORTH_OCCASIONS), (walks, WITHIN_WORTH_WALKS)):
        if groups:
            residuals = np.concatenate([group - group.mean(axis=0) for group in groups])
            scatter += residuals.T @ residuals / population_worth
            weight += (len(residuals) - len(groups)) / population_worth
    return scatter / weight


def _between_scatter(means: Floats, population: Floats) -> Floats:
    people = len(means)
    variance = means.var(axis=0).sum() if people >= 2 else 0.0
    if not variance > 1e-6:  # also if it is NaN
        return np.diag(population.astype(float))
    site = weighted_between_scatter(means, np.full(people, 1 / people))
    site *= variance / np.trace(site)  # ELDA's weights fix the directions, not the size
    return np.asarray((BETWEEN_WORTH_PEOPLE * np.diag(population) + people * site) / (BETWEEN_WORTH_PEOPLE + people))
