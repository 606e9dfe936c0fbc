"""The demo's walkers as a training population: convex pieces, with textbook motion and estimated spreads."""

from collections.abc import Iterator
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.synthetic.camera import Figure
from gaitwatch.synthetic.population import CURVE_SPREAD, Person
from gaitwatch.synthetic.wardrobe import Outfit

TRAIT_FIELDS = [trait for trait in fields(Person) if trait.metadata]
QUIRK_HARMONICS = 2
TRAITS = len(TRAIT_FIELDS) + 2 * 3 * QUIRK_HARMONICS


class ModelledWalker(NamedTuple):
    """A person in an outfit."""

    person: Person
    outfit: Outfit

    @property
    def period_s(self) -> float:
        return self.person.cycle_s

    def on_a_day(self, pace: float, outfit: Outfit, rng: np.random.Generator) -> "ModelledWalker":
        return ModelledWalker(self.person.on_another_day(rng).at_pace(pace), outfit)

    def walking(self, times_s: Floats, heading_deg: float, rng: np.random.Generator) -> Figure:
        return Figure.walking(self.person, self.outfit, times_s, heading_deg, rng.random())

    def traits(self) -> Floats:
        """All that stays the same about them, standardised."""
        person = self.person
        traits = [(getattr(person, trait.name) - trait.default) / trait.metadata["people"] for trait in TRAIT_FIELDS]
        quirks = person.quirks.mean(axis=0)[:3, :QUIRK_HARMONICS] / CURVE_SPREAD[:3, :QUIRK_HARMONICS]
        return np.concatenate([traits, quirks.real.ravel(), quirks.imag.ravel()])


def draw(rng: np.random.Generator, count: int) -> Iterator[ModelledWalker]:
    return (ModelledWalker(Person.draw(rng), Outfit.draw(rng)) for _ in range(count))
