"""Ways of walking, drawn from how captured people differ from each other, from walk to walk, and with pace."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats
from models.recipes.walkers import captures
from models.recipes.walkers.captures import CURVES, Capture, waves

TOGETHER = 0.6  # of the variance moves all curves as in one captured person; 27 people span too little by themselves
GROUPS = [0, 0, 0, 1, 1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 10]  # by curve: those of one limb and plane always move together
FUKUCHI_SHARE = 0.45  # of the variance of the legs' curves
# Captures overstate differences, since each has its own markers' errors and each cycle its own noise.
PERSON_SCALE, ASYMMETRY_SCALE, DAY_SCALE = 0.95, 0.6, 0.6
STRIDE_PER_PACE = 0.12  # on top of the captures, which have no slow walks
BRISKNESS, BRISKNESS_SPREAD = 0.23, 0.08  # logarithms of pace: people in shoes stride out more than in a laboratory
PERIOD_S, PERIOD_SPREAD, PERIOD_DAY_SPREAD, PERIOD_PER_PACE = 1.1, 0.065, 0.02, -0.5


class Style(NamedTuple):
    series: Floats  # (sides, curves, terms)
    period_s: float

    def angles(self, phases: Floats) -> dict[str, Floats]:
        """Each curve's (sides, frames)."""
        curves = self.series @ waves(np.array([phases, phases - 0.5])).transpose(0, 2, 1)
        return dict(zip(CURVES, curves.transpose(1, 0, 2), strict=True))


@dataclass(frozen=True)
class MotionModel:
    """Each field but the first two holds captured deviations, (samples, curves, terms)."""

    mean: Floats
    per_pace: Floats  # for each unit of the logarithm of speed
    people: Floats
    legs: Floats
    asymmetries: Floats
    days: Floats

    @classmethod
    def fit(cls, folder: Path) -> Self:
        schreiber, cmu = captures.schreiber(folder / "schreiber"), captures.cmu(folder / "cmu-walking")
        changes = np.concatenate([_centred([walk.series.mean(axis=0) for walk in own]) for own in schreiber])
        paces = np.concatenate([_centred(np.log([walk.speed for walk in own])) for own in schreiber])
        per_pace = np.tensordot(paces, changes, 1) / (paces @ paces)
        usual_speed = np.mean([preferred.speed for preferred, _ in schreiber])

        def at_usual_pace(walk: Capture) -> Floats:
            return walk.series - np.log(walk.speed / usual_speed) * per_pace

        preferred = np.array([own[0].series for own in schreiber])
        repeated = [np.array([at_usual_pace(walk) for walk in own]) for own in cmu]
        means = [preferred, np.array([own.mean(axis=0) for own in repeated])]
        return cls(
            preferred.mean(axis=(0, 1)),
            per_pace,
            np.concatenate([_centred(each.mean(axis=1)) for each in means]),
            _centred(captures.fukuchi(folder / "fukuchi.npy")),
            np.concatenate([_centred(each[:, 0] - each[:, 1]) / 2 for each in means]),
            np.concatenate([_centred(own[:10]).reshape(-1, *per_pace.shape) for own in repeated if len(own) > 2]),
        )

    def person(self, rng: np.random.Generator) -> Style:
        own = _draw(self.people, rng)
        own[:3] = (1 - FUKUCHI_SHARE) ** 0.5 * own[:3] + FUKUCHI_SHARE**0.5 * _draw(self.legs, rng)
        asymmetry = ASYMMETRY_SCALE * _draw(self.asymmetries, rng)
        own = PERSON_SCALE * own + rng.normal(BRISKNESS, BRISKNESS_SPREAD) * self.per_pace
        series = self.mean + own + np.array([asymmetry, -asymmetry])
        return Style(series, PERIOD_S * np.exp(rng.normal(0, PERIOD_SPREAD)))

    def on_a_day(self, style: Style, pace: float, rng: np.random.Generator) -> Style:
        shared, left, right = (_draw(self.days, rng) for _ in range(3))
        series = style.series + DAY_SCALE * (0.9 * shared + 0.45 * np.array([left, right]))
        period_s = style.period_s * pace**PERIOD_PER_PACE * np.exp(rng.normal(0, PERIOD_DAY_SPREAD))
        series[:, :3, 1:] *= pace**STRIDE_PER_PACE
        return Style(series + np.log(pace) * self.per_pace, period_s)


def _centred(samples: Floats | list[Floats]) -> Floats:
    return np.asarray(samples) - np.mean(samples, axis=0)


def _draw(deviations: Floats, rng: np.random.Generator) -> Floats:
    count, curves, _ = deviations.shape
    apart = rng.normal(size=(count, max(GROUPS) + 1))[:, GROUPS[:curves]]
    weights = TOGETHER**0.5 * rng.normal(size=(count, 1)) + (1 - TOGETHER) ** 0.5 * apart
    return np.einsum("sc,sct->ct", weights, deviations) / count**0.5
