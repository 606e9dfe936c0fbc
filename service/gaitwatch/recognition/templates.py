"""What a walk is scored against: each person's mean features, one template for each view they cover.

A score says how much more a walk is like one template than like everyone else's. That takes out most of
what a camera, a coat or an ordinary build adds to all comparisons alike.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitwatch.arrays import Flags, Floats, Labels
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.views import View

VIEW_NUMBERS = {view: number for number, view in enumerate(View)}
MAX_VIEW_GAP_DEG = 55.0
CLOSEST = 1e-3  # keeps the score of identical footage finite
# The usual cosine between two people, by view. It stands in for a crowd that a small gallery lacks.
USUAL_VIEWS_DEG, USUAL_COSINES = (20, 45, 85), (0.40, 0.46, 0.72)
USUAL_WORTH_PEOPLE = 3


def walk_vector(walks: Sequence[Signature]) -> Floats:
    """The mean over cycles and then walks, at unit length, so that averaging alone draws nobody closer."""
    total = np.sum([walk.features.sum(axis=0) / walk.cycles for walk in walks], axis=0)
    return np.asarray(total / np.linalg.norm(total))


def likeness(cosines: Floats) -> Floats:
    """Minus the log of the distance between unit vectors."""
    return np.asarray(-0.5 * np.log(np.maximum(2 - 2 * cosines, CLOSEST**2)))


@dataclass(frozen=True)
class Templates:
    owners: Labels
    enrolled: Flags  # the others only serve as a crowd to compare with
    vectors: Floats
    views: Labels
    views_deg: Floats

    @classmethod
    def of(cls, people: Mapping[str, Sequence[Signature]], enrolled: bool = True) -> Self:
        groups: dict[tuple[str, View], list[Signature]] = defaultdict(list)
        for person, walks in people.items():
            for walk in walks:
                groups[person, walk.view].append(walk)
        return cls(
            np.array([person for person, _ in groups], object),
            np.full(len(groups), enrolled),
            np.array([walk_vector(walks) for walks in groups.values()], np.float32),
            np.array([VIEW_NUMBERS[view] for _, view in groups], int),
            np.array([sum(walk.view_deg for walk in walks) / len(walks) for walks in groups.values()]),
        )

    def __len__(self) -> int:
        return len(self.owners)

    def __add__(self, other: Self) -> Self:
        if not len(self) or not len(other):
            return self if len(self) else other
        return type(self)(*map(np.concatenate, zip(self._columns(), other._columns(), strict=True)))

    def without(self, person: str) -> Self:
        kept = self.owners != person
        return self if kept.all() else type(self)(*(column[kept] for column in self._columns()))

    def scores(self, vector: Floats) -> Floats:
        cosines = self.vectors @ vector
        crowd = np.bincount(self.views, cosines)[self.views] - cosines
        return np.asarray(likeness(cosines) - likeness(self._crowd_mean(crowd)) - self._strangeness)

    def comparable(self, walk: Signature) -> Flags:
        return np.asarray(np.abs(self.views_deg - walk.view_deg) <= MAX_VIEW_GAP_DEG)

    @cached_property
    def _strangeness(self) -> Floats:
        """How much less like the crowd each template is than its members usually are.

        A subject enrolled on another camera than the rest stands out, and so does every stranger on that
        camera. Without this handicap the two would look alike.
        """
        totals = (self.views == np.arange(len(View))[:, None]).astype(np.float32) @ self.vectors
        own = likeness(self._crowd_mean((self.vectors @ totals.T)[np.arange(len(self)), self.views] - 1))
        usual = np.bincount(self.views, own)[self.views] / np.bincount(self.views)[self.views]
        return np.asarray(np.maximum(usual - own, 0))

    @cached_property
    def _crowd(self) -> tuple[Floats, Floats]:
        usual = USUAL_WORTH_PEOPLE * np.interp(self.views_deg, USUAL_VIEWS_DEG, USUAL_COSINES)
        return usual, np.bincount(self.views)[self.views] - 1 + USUAL_WORTH_PEOPLE

    def _crowd_mean(self, cosine_sums: Floats) -> Floats:
        usual, people = self._crowd
        return np.asarray((cosine_sums + usual) / people)

    def _columns(self) -> tuple[Floats, ...]:
        return self.owners, self.enrolled, self.vectors, self.views, self.views_deg
