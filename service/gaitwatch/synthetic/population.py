"""Who walks: build, posture and style, and how much each varies between and within people.

Lengths are fractions of stature and angles are degrees. Segment lengths centre on the usual
Drillis and Contini proportions. The spreads are our own, wide enough to cover adults of any build.
"""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from gaitwatch.arrays import Floats

CURVES = ("thigh", "knee", "foot", "shoulder", "elbow")
HARMONICS = 5
# Spread of each curve's harmonics between people, in degrees.
CURVE_SPREAD = np.array(
    [
        [1.5, 1.0, 0.5, 0.2, 0.1],
        [2.6, 2.2, 1.1, 0.5, 0.3],
        [3.0, 2.4, 1.5, 0.8, 0.4],
        [1.5, 0.8, 0.2, 0.0, 0.0],
        [2.0, 1.2, 0.4, 0.0, 0.0],
    ]
)
CURVE_DAY_SHARE = 0.35  # of CURVE_SPREAD, between one person's days
CURVE_ASYMMETRY_SHARE = 0.3  # of CURVE_SPREAD, between one person's sides


def _trait(mean: float, between_people: float, between_days: float = 0.0) -> Any:
    return field(default=mean, metadata={"people": between_people, "days": between_days})


def _curve_noise(rng: np.random.Generator, share: float) -> Floats:
    real, imaginary = rng.normal(size=(2, *CURVE_SPREAD.shape))
    return np.asarray(share * CURVE_SPREAD * (real + 1j * imaginary))


@dataclass(frozen=True)
class Person:
    """One person. The defaults are the average adult."""

    thigh: float = _trait(0.240, 0.011)
    shank: float = _trait(0.238, 0.011)
    foot: float = _trait(0.158, 0.009, 0.003)
    upper_arm: float = _trait(0.180, 0.008)
    forearm: float = _trait(0.146, 0.007)
    head_height: float = _trait(0.137, 0.008, 0.001)
    head_depth: float = _trait(0.120, 0.007, 0.002)
    head_width: float = _trait(0.096, 0.006, 0.001)
    neck: float = _trait(0.028, 0.009, 0.001)
    neck_radius: float = _trait(0.034, 0.003, 0.001)
    girth: float = _trait(1.04, 0.11, 0.008)
    shoulder_width: float = _trait(0.235, 0.017)
    shoulder_slope: float = _trait(0.038, 0.008, 0.001)
    hip_width: float = _trait(0.200, 0.013)
    chest: float = _trait(0.068, 0.009)
    back: float = _trait(0.066, 0.006)
    belly: float = _trait(0.064, 0.010, 0.001)
    hollow_back: float = _trait(0.050, 0.007)
    seat: float = _trait(0.072, 0.008)
    thigh_radius: float = _trait(0.050, 0.004)
    calf_radius: float = _trait(0.034, 0.003)
    arm_radius: float = _trait(0.027, 0.0025)

    lean: float = _trait(-0.5, 2.6, 0.8)
    stoop: float = _trait(4.0, 5.0, 1.2)
    neck_lean: float = _trait(17.0, 8.0, 3.0)
    head_pitch: float = _trait(4.0, 7.0, 5.5)
    side_lean: float = _trait(0.0, 1.2, 0.4)
    head_tilt: float = _trait(0.0, 3.0, 1.5)

    cycle_s: float = _trait(1.10, 0.085, 0.02)
    stride: float = _trait(1.0, 0.085, 0.025)
    thigh_offset: float = _trait(3.5, 1.7, 0.5)
    knee_offset: float = _trait(0.0, 3.5, 0.8)
    stance_knee: float = _trait(0.0, 4.5, 1.0)
    toe_lift: float = _trait(0.0, 5.0, 1.5)
    step_lag: float = _trait(0.5, 0.007, 0.003)
    step_width: float = _trait(0.050, 0.020, 0.005)
    knee_splay: float = _trait(0.0, 0.007, 0.001)
    toe_out: float = _trait(8.0, 7.0, 1.5)
    sway: float = _trait(0.012, 0.005, 0.0015)
    roll: float = _trait(0.8, 1.2, 0.3)
    nod: float = _trait(0.7, 0.6, 0.2)
    twist: float = _trait(5.0, 2.8, 0.8)
    arm_swing: float = _trait(13.0, 5.5, 2.0)
    arm_asymmetry: float = _trait(0.0, 0.25, 0.08)
    arm_offset: float = _trait(-4.0, 4.0, 1.2)
    arm_lag: float = _trait(0.0, 0.03, 0.01)
    arm_out: float = _trait(3.5, 2.2, 0.8)
    forearm_in: float = _trait(7.0, 6.0, 2.0)
    elbow_bend: float = _trait(24.0, 7.5, 2.5)
    elbow_swing: float = _trait(12.0, 6.0, 2.2)

    # Departures from the normal joint curves: complex amplitudes, (side, curve, harmonic).
    quirks: Floats = field(default_factory=lambda: np.zeros((2, *CURVE_SPREAD.shape), complex))

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        sides = np.stack([_curve_noise(rng, CURVE_ASYMMETRY_SHARE) for _ in range(2)])
        return cls(quirks=sides)._varied(rng, "people", curve_share=1.0)

    def on_another_day(self, rng: np.random.Generator) -> Self:
        return self._varied(rng, "days", curve_share=CURVE_DAY_SHARE)

    def at_pace(self, pace: float) -> Self:
        """Walk `pace` times as fast: cadence and stride each take about half of the change."""
        share = pace**0.5
        return replace(
            self,
            cycle_s=self.cycle_s / share,
            stride=self.stride * pace**0.42,
            stance_knee=self.stance_knee + 12 * (pace - 1),
            arm_swing=self.arm_swing * pace,
            elbow_swing=self.elbow_swing * pace**1.3,
            elbow_bend=self.elbow_bend * share,
            lean=self.lean + 3 * (pace - 1),
        )

    def _varied(self, rng: np.random.Generator, between: str, curve_share: float) -> Self:
        traits = [trait for trait in fields(self) if trait.metadata]
        steps = rng.normal(size=len(traits)).clip(-2.6, 2.6)
        changed: dict[str, Any] = {
            trait.name: getattr(self, trait.name) + step * trait.metadata[between]
            for trait, step in zip(traits, steps, strict=True)
        }
        return replace(self, quirks=self.quirks + _curve_noise(rng, curve_share), **changed)
