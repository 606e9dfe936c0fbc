"""What a walk is compared with: one vector for each occasion of each person, in the site's ELDA space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitwatch.arrays import Flags, Floats, Labels
from gaitwatch.embedding.population import Statistics
from gaitwatch.recognition.centres import Centres
from gaitwatch.recognition.occasions import Occasion
from gaitwatch.recognition.space import Space

MAX_VIEW_GAP_DEG = 55.0
CLOSEST = 0.9999  # keeps the similarity of identical footage finite
NO_SOURCE = ""

COLUMNS = np.dtype(
    [
        ("owner", np.int64),
        ("source", np.int64),
        ("enrolled", bool),  # the others only serve calibration
        ("present", bool),
        ("view_deg", np.float32),
        ("centre_people", np.float32),  # the people behind its centre
        ("centre_bias", np.float32),
    ],
    align=True,
)


def code(name: str | None) -> int:
    """Names are compared as numbers, which is many times quicker. It holds within one process."""
    return hash(name or NO_SOURCE)


@dataclass(frozen=True, eq=False)
class Templates:
    """A change adds a block or clears `present`, so that its cost does not grow with the gallery."""

    blocks: tuple[Floats, ...]  # (templates, components), in the order of the rows
    rows: Floats  # of COLUMNS
    owners: Labels
    distortions: Floats  # of each one's offset from its centre

    @classmethod
    def of(
        cls,
        people: Mapping[str, Sequence[Occasion]],
        enrolled: bool,
        centres: Centres,
        space: Space,
        statistics: Statistics,
    ) -> Self:
        owned = [(key, occasion) for key, own in people.items() for occasion in own]
        offsets, middles = np.zeros((2, len(owned), len(space.components)), np.float32)
        rows = np.zeros(len(owned), COLUMNS)
        for index, (key, occasion) in enumerate(owned):
            centre = centres.at(occasion.source, occasion.view_deg)
            offsets[index] = occasion.mean - centre.point
            middles[index] = centre.point
            rows[index] = (code(key), code(occasion.source), enrolled, True, occasion.view_deg, centre.people, 0)
        owners = np.array([key for key, _ in owned], object)
        vectors = space.project(offsets)
        rows["centre_bias"] = centre_bias(vectors, space.project(middles))
        return cls((vectors,), rows, owners, offsets @ statistics.distortions)

    def __add__(self, other: Self) -> Self:
        if not len(self.rows) or not len(other.rows):
            return self if len(self.rows) else other
        columns = ((self.rows, other.rows), (self.owners, other.owners), (self.distortions, other.distortions))
        return type(self)(self.blocks + other.blocks, *map(np.concatenate, columns))

    def without(self, key: str) -> Self:
        rows = self.rows.copy()
        rows["present"] &= ~self.of_person(key)
        return replace(self, rows=rows)

    @property
    def present(self) -> Flags:
        return np.asarray(self.rows["present"])

    @property
    def enrolled(self) -> Flags:
        return np.asarray(self.rows["enrolled"] & self.present)

    def of_person(self, key: str) -> Flags:
        return np.asarray((self.rows["owner"] == code(key)) & self.present)

    def comparable(self, view_deg: float) -> Flags:
        return np.asarray((np.abs(self.rows["view_deg"] - view_deg) <= MAX_VIEW_GAP_DEG) & self.present)

    def gaps_deg(self, view_deg: float) -> Floats:
        """From a view to each one's, up to the widest that is comparable."""
        return np.asarray(np.minimum(np.abs(self.rows["view_deg"] - view_deg), MAX_VIEW_GAP_DEG))

    def vector(self, row: int) -> Floats:
        for block in self.blocks:
            if row < len(block):
                return np.asarray(block[row])
            row -= len(block)
        raise IndexError(row)

    def similarities(self, point: Floats) -> Floats:
        return similarity(np.concatenate([block @ point for block in self.blocks]))


def centre_bias(points: Floats, centres: Floats) -> Floats:
    """How far a point lies from its centre towards the population's mean, as footage from another camera does."""
    return np.asarray(-np.sum(points * centres, axis=-1))


def similarity(cosines: Floats) -> Floats:
    """Fisher's transform, under which a cosine's spread is the same at every level."""
    return np.asarray(np.arctanh(np.clip(cosines, -CLOSEST, CLOSEST)))
