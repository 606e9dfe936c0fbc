"""From a false-accept rate to a threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.views import View
from gaitwatch.recognition.decision import Basis
from gaitwatch.recognition.templates import Templates, walk_vector

TAIL_SHARE = 0.1
MAX_PEOPLE, MAX_WALKS = 400, 4  # a sample this large pins the tail down, and bounds the cost
SHIPPED_ONLY_PEOPLE = 5
SHIPPED_WORTH_PEOPLE = 7  # with this many more, site and shipped tails count alike; evidence grows with pairs
MARGIN = 0.5  # tail scales, over the square root of the number of people
MEASURED_EXCEEDANCES = 10


class Tail(NamedTuple):
    """Impostor scores pass `start` with the chance TAIL_SHARE, and fall off exponentially from there."""

    start: float
    scale: float

    @classmethod
    def fit(cls, scores: Floats) -> Self:
        start = float(np.quantile(scores, 1 - TAIL_SHARE))
        return cls(start, float(np.mean(scores[scores >= start])) - start)

    def threshold(self, chance: float) -> float:
        return self.start + self.scale * float(np.log(TAIL_SHARE / chance))


# From real strangers against a gallery of one, with a margin: benchmarks/strangers.py prints these.
SHIPPED = {View.SIDE: Tail(0.214, 0.07), View.OBLIQUE: Tail(0.283, 0.07), View.FRONTAL: Tail(0.35, 0.103)}


class Threshold(NamedTuple):
    score: float
    basis: Basis


@dataclass(frozen=True)
class Evidence:
    """The site's impostor scores for walks of one view."""

    people: int
    scores: Floats  # highest first
    tail: Tail


@dataclass(frozen=True)
class Calibration:
    people: int
    evidence: Mapping[View, Evidence]
    shipped: Mapping[View, Tail] = field(default_factory=SHIPPED.copy)

    @classmethod
    def fit(cls, people: Sequence[Sequence[Signature]]) -> Self:
        evidence = {}
        for view in View:
            seen = [own for walks in people if (own := [walk for walk in walks if walk.view is view])]
            sample = {str(number): walks for number, walks in enumerate(seen[:: len(seen) // MAX_PEOPLE + 1])}
            if len(sample) > SHIPPED_ONLY_PEOPLE:
                scores = np.sort(impostor_scores(sample))[::-1]
                evidence[view] = Evidence(len(sample), scores, Tail.fit(scores))
        return cls(len(people), evidence)

    @property
    def lowest_far(self) -> float:
        """1% up to 6 people, then falling with the number of pairs: 0.1% at 20, and 0.001% from 200."""
        return float(f"{np.clip(0.4 / max(self.people, 1) ** 2, 1e-5, 0.01):.2g}")

    def threshold(self, chance: float, view: View) -> Threshold:
        """The score that one impostor comparison reaches with at most this chance."""
        shipped, own = self.shipped[view].threshold(chance), self.evidence.get(view)
        if own is None:
            return Threshold(shipped, Basis.EXTRAPOLATED)
        site_people = own.people - SHIPPED_ONLY_PEOPLE
        trust = site_people**2 / (site_people**2 + SHIPPED_WORTH_PEOPLE**2)
        site = own.tail.threshold(chance) + MARGIN * own.tail.scale / own.people**0.5
        allowed = int(chance * len(own.scores))
        measured = allowed >= MEASURED_EXCEEDANCES
        score = max(trust * site + (1 - trust) * shipped, float(own.scores[allowed]))
        return Threshold(score, Basis.MEASURED if measured else Basis.EXTRAPOLATED)


def impostor_scores(people: Mapping[str, Sequence[Signature]]) -> Floats:
    """Each person's walks against a gallery made without them."""
    everyone, scores = Templates.of(people), []
    for person, walks in people.items():
        others = everyone.without(person)
        scores += [others.scores(walk_vector([walk])) for walk in walks[-MAX_WALKS:]]
    return np.concatenate(scores)
