"""Sorts one camera's unnamed walks into groups that each seem to be one person.

A wrong join could teach one person's walk to another, while a wrong split only costs a click. So joining is strict,
and one person's two directions often stay two groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.signature import Signature
from gaitwatch.recognition.occasions import LabelledWalk, Occasion
from gaitwatch.recognition.scoring import Scored
from gaitwatch.recognition.space import unit
from gaitwatch.schema.events import Event

# In standard deviations of strangers' scores. On KTH's d1 to d3, no pair of two people's walks reached it, of 3,200.
JOINING_SCORE = 2.5
SCORED_GROUPS = 3  # for each walk, the nearest by cosine: scoring it against all would take seconds


@dataclass(frozen=True, eq=False)
class UnnamedWalk:
    """A kept walk, scored against the present gallery."""

    event: Event
    signature: Signature
    scored: Scored

    def is_beside(self, other: "UnnamedWalk") -> bool:
        """In view at the same time, which makes it another person."""
        first, second = sorted((self.event, other.event), key=lambda event: event.time)
        return first.track != second.track and (second.time - first.time).total_seconds() < first.end_s - first.start_s


def grouped(walks: Sequence[UnnamedWalk]) -> list[list[UnnamedWalk]]:
    """Each group keeps the walks' order."""
    groups: list[list[UnnamedWalk]] = []
    sums: list[Floats] = []  # of each group's points
    for walk in walks:
        point = walk.scored.point
        nearest = np.argsort(-(unit(np.array(sums)) @ point), kind="stable")[:SCORED_GROUPS] if groups else ()
        own = next((index for index in nearest if _belongs(walk, groups[index])), None)
        if own is None:
            groups.append([walk])
            sums.append(point)
        else:
            groups[own].append(walk)
            sums[own] = sums[own] + point
    return groups


def _belongs(walk: UnnamedWalk, group: Sequence[UnnamedWalk]) -> bool:
    """Scores of unfamiliar footage mean nothing, so such a walk stays alone."""
    scored = walk.scored
    if not (scored.familiar and group[0].scored.familiar) or any(walk.is_beside(each) for each in group):
        return False
    theirs = Occasion(
        [LabelledWalk(each.signature, scored.source) for each in group], [each.scored.sample for each in group]
    )
    score = scored.scorer.likeness(scored.sample, scored.source, [theirs])
    return score is not None and score >= JOINING_SCORE
