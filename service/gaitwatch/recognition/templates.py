"""What a walk is scored against: each subject's mean features, one set for each view they cover.

The score uses nothing fitted on the gallery. So an enrolment counts at once, changes nobody else's
score, and every impostor score comes from a person who took no part in any fit.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitwatch.arrays import Flags, Floats, Labels
from gaitwatch.gait.signature import Signature, View

MAX_VIEW_GAP_DEG = 55.0
CLOSEST = 1e-3  # keeps the score of identical footage finite


def walk_vector(walks: Sequence[Signature]) -> Floats:
    """The mean over cycles and then walks, at unit length, so that averaging alone draws nobody closer."""
    total = np.sum([walk.features.mean(axis=0) for walk in walks], axis=0)
    return np.asarray(total / np.linalg.norm(total))


def similarity(cosines: Floats) -> Floats:
    """Minus the log of the distance between unit vectors."""
    return np.asarray(-0.5 * np.log(np.maximum(2 - 2 * cosines, CLOSEST**2)))


@dataclass(frozen=True)
class Templates:
    owners: Labels  # each template's subject
    vectors: Floats
    views_deg: Floats

    @classmethod
    def of(cls, subjects: Mapping[str, Sequence[Signature]]) -> Self:
        groups: dict[tuple[str, View], list[Signature]] = defaultdict(list)
        for subject, walks in subjects.items():
            for walk in walks:
                groups[subject, walk.view].append(walk)
        return cls(
            np.array([subject for subject, _ in groups], object),
            np.array([walk_vector(walks) for walks in groups.values()], np.float32),
            np.array([sum(walk.view_deg for walk in walks) / len(walks) for walks in groups.values()], np.float32),
        )

    def __len__(self) -> int:
        return len(self.owners)

    def __add__(self, other: Self) -> Self:
        if not len(self) or not len(other):
            return self if len(self) else other
        return type(self)(
            *(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __getitem__(self, which: Flags | Labels) -> Self:
        return type(self)(self.owners[which], self.vectors[which], self.views_deg[which])

    def scores(self, walk: Signature) -> Floats:
        return similarity(self.vectors @ walk_vector([walk]))

    def comparable(self, walk: Signature) -> Flags:
        return np.asarray(np.abs(self.views_deg - walk.view_deg) <= MAX_VIEW_GAP_DEG)
