"""From a similarity to a score, and from a score to the chance that a stranger reaches it.

A score is a similarity in standard deviations of strangers' similarities under the same condition. The shape of
their distribution comes with the model. Its width is measured: at the site, at the source, and on the walk itself.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from gaitwatch.arrays import Floats, Labels
from gaitwatch.embedding.population import Statistics, knot_weights
from gaitwatch.recognition.centres import ViewSums
from gaitwatch.recognition.templates import code


class Relation(IntEnum):
    """Of a walk's source to a template's."""

    SAME = 0
    OTHER = 1
    UNKNOWN = 2  # one of them has none

    @staticmethod
    def of(source: str | None, template_sources: Labels) -> Labels:
        if source is None:
            return np.full(len(template_sources), Relation.UNKNOWN)
        named = np.where(template_sources == code(source), Relation.SAME, Relation.OTHER)
        return np.where(template_sources == code(None), Relation.UNKNOWN, named)


# By relation: the spread that real footage adds to rendered people's.
REAL_SPREAD = np.array([0.075, 0.07, 0.075])
# By relation. On one camera, two people in the same coat are far more alike than its other strangers let on.
LEAST_WIDTH = np.array([0.119, 0.05, 0.119])
DEFAULT_WORTH_SCORES = 15  # what the default spread counts as, beside measured ones
LEAST_PEOPLE = 4  # whom one walk is compared with, for any spread
OUTLIER_SPREADS = 3.5  # further above the median is the same person under another label
OWN_SPREADS = 2.8  # and from here on, the likeliest person is probably the walker
# The wider strangers' similarities spread, the more of that is build and not noise, and the longer their tail.
PLAIN_SPREADS = np.array([0.082, 0.0705, 0.082])  # by relation: where the unit of a score equals the spread
SKEW_POWER = 0.9
CARRIED_OVER_POWER = 1.7  # where people spread widely on one camera, look-alikes stay alike on the next
MEASURED_EXCEEDANCES = 10


@dataclass(frozen=True, eq=False)
class Spreads:
    """Sums of squares of impostor similarities, and their degrees of freedom: by view, then for each relation."""

    sums: ViewSums

    def plus(self, measured: Floats, view_deg: float, kept: float = 1.0) -> Self:
        return type(self)(self.sums.plus(measured.ravel(), view_deg, kept=kept))

    def at(self, view_deg: float) -> Floats:
        """(2, relations)."""
        return self.sums.at(view_deg)[0].reshape(2, len(Relation))

    @property
    def within_source(self) -> Floats:
        """(2,): over all views, between walks that share a camera or may."""
        by_relation = self.sums.totals.sum(axis=0).reshape(2, len(Relation))
        return np.asarray(by_relation[:, Relation.SAME] + by_relation[:, Relation.UNKNOWN])


NO_SPREADS = Spreads(ViewSums.empty(2 * len(Relation)))


def default_spreads(statistics: Statistics, view_deg: float) -> Floats:
    return np.asarray(np.hypot(knot_weights(view_deg) @ statistics.impostor_spreads, REAL_SPREAD))


def measure(similarities: Floats, owners: Labels, relations: Labels, defaults: Floats) -> Floats:
    """(2, relations): one walk's sums of squares, and their degrees of freedom. Nobody need know whose walk it is."""
    groups = (relations == relation for relation in Relation)
    sums = [_squares(similarities[each], owners[each], usual) for each, usual in zip(groups, defaults, strict=True)]
    return np.transpose(sums)


def _squares(similarities: Floats, owners: Labels, default: float) -> tuple[float, float]:
    """The likeliest person is left out, since it may be the walker; so is anyone else who is far too alike."""
    if len(similarities) < LEAST_PEOPLE:
        return 0.0, 0.0
    likeliest = owners == owners[similarities.argmax()]
    people = len(owners) / np.count_nonzero(likeliest)
    if people < LEAST_PEOPLE:
        return 0.0, 0.0
    rest = similarities[~likeliest]
    middle = np.median(rest)
    rest = rest[rest < middle + OUTLIER_SPREADS * default]
    squares = len(rest) * float(rest.var())
    if similarities.max() - middle < OWN_SPREADS * default:  # probably a stranger's highest, which should have counted
        squares /= 1 - (2 * np.log(people) - 1.2) / people  # about the variance that normal values keep without it
    return squares, len(rest)


def widths(measured: Floats, defaults: Floats, within_sources: Floats) -> Floats:
    """By relation: the unit of a score."""
    spreads = _spread(measured, defaults)
    units = spreads * (spreads / PLAIN_SPREADS) ** SKEW_POWER
    usual = defaults[Relation.SAME]
    units[Relation.OTHER] *= max(_spread(within_sources, usual) / usual, 1) ** CARRIED_OVER_POWER
    return np.asarray(np.maximum(units, LEAST_WIDTH))


def _spread(measured: Floats, default: Floats) -> Floats:
    """`measured` holds the sums of squares, then their degrees of freedom."""
    squares, freedom = measured
    return np.asarray(np.sqrt((squares + DEFAULT_WORTH_SCORES * default**2) / (freedom + DEFAULT_WORTH_SCORES)))


@dataclass(frozen=True, eq=False)
class Tail:
    """The chance that one comparison of a stranger reaches a score. It falls exponentially beyond the table."""

    scores: Floats
    log_chances: Floats

    @classmethod
    def of(cls, statistics: Statistics) -> Self:
        scores = statistics.impostor_scores.astype(float)
        logs = np.log(statistics.impostor_chances.astype(float))
        far_off = 1000  # times the table's last step
        return cls(*(np.append(each, each[-1] + far_off * (each[-1] - each[-2])) for each in (scores, logs)))

    def threshold(self, chance: float | Floats) -> Floats:
        return np.asarray(np.interp(-np.log(np.maximum(chance, 1e-300)), -self.log_chances, self.scores))

    def chance(self, score: float | Floats) -> Floats:
        return np.asarray(np.exp(np.interp(score, self.scores, self.log_chances)))

    @property
    def scale(self) -> float:
        """By how much a score must rise for its chance to fall by a factor of e."""
        return float(-np.diff(self.scores)[-1] / np.diff(self.log_chances)[-1])


def in_any(chance: float | Floats, tries: float | Floats) -> Floats:
    """Of at least one success."""
    return np.asarray(-np.expm1(tries * np.log1p(-chance)))


def lowest_far(people: int) -> float:
    """1% up to 6 people, then falling with the number of pairs: 0.1% at 20, and 0.001% from 200."""
    return float(f"{np.clip(0.4 / max(people, 1) ** 2, 1e-5, 0.01):.2g}")
