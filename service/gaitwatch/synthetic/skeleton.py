"""Joint positions of a walker through the gait cycle.

Axes: x forward, y up, z to the walker's right. Units are statures. Phase counts cycles from the
left heel's strike. Side 0 is the left.
"""

from dataclasses import dataclass

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.synthetic.population import CURVES, HARMONICS, Person
from gaitwatch.synthetic.wardrobe import Arm, Outfit

# Typical adult sagittal angles in degrees, every 5% of the cycle from heel strike: the thigh against
# the vertical, knee flexion, and the sole against the floor.
NORMAL_ANGLES = {
    "thigh": [22, 21, 19, 15, 10, 5, 0, -5, -10, -15, -18, -17, -11, -1, 9, 17, 22, 24, 24, 23],
    "knee": [4, 11, 17, 19, 17, 13, 10, 7, 6, 8, 13, 23, 38, 53, 62, 62, 53, 36, 17, 4],
    "foot": [19, 7, 1, 0, 0, 0, -1, -3, -6, -11, -20, -36, -56, -66, -61, -47, -29, -11, 6, 18],
}
NORMAL_SPECTRA = {
    name: np.fft.rfft(angles)[: HARMONICS + 1] / len(angles) * np.array([1] + [2] * HARMONICS)
    for name, angles in NORMAL_ANGLES.items()
}
ANKLE_HEIGHT = 0.039
PELVIS_REACH = 1.14  # real strides are this much longer than a flat linkage gives
SIDE_SIGNS = (-1, 1)
FORWARD, UP, RIGHT = np.eye(3)
# (share of the free swing, shoulder offset, elbow bend) in degrees
HELD_ARMS = {Arm.POCKET: (0.15, -16, 55), Arm.RAISED: (0.1, -8, 115), Arm.LOADED: (0.45, -2, 12)}


@dataclass(frozen=True)
class Leg:
    hip: Floats
    knee: Floats
    ankle: Floats
    heel: Floats
    ball: Floats
    toe: Floats


@dataclass(frozen=True)
class ArmJoints:
    shoulder: Floats
    elbow: Floats
    wrist: Floats
    fingers: Floats


@dataclass(frozen=True)
class Skeleton:
    """Every point is (frames, 3), above a spot on the floor that moves with the walker."""

    pelvis: Floats
    waist: Floats
    neck_base: Floats
    skull_base: Floats
    head_up: Floats  # a unit vector
    twist: Floats  # (frames,) radians of the shoulders about the spine
    legs: tuple[Leg, ...]
    arms: tuple[ArmJoints, ...]
    stride: float  # statures covered per cycle


def pose(person: Person, outfit: Outfit, phases: Floats) -> Skeleton:
    height, stride = _footfall(person, outfit, phases)
    turn = 2 * np.pi * phases
    pelvis = height[:, None] * UP - (person.sway * np.sin(turn))[:, None] * RIGHT
    lean = person.lean + person.nod * np.cos(2 * turn)
    roll = person.side_lean - person.roll * np.sin(turn)
    trunk = 1 - ANKLE_HEIGHT - person.thigh - person.shank - person.neck - person.head_height
    waist = pelvis + 0.42 * trunk * _upward(lean, roll)
    neck_base = waist + 0.58 * trunk * _upward(lean + person.stoop, roll)
    skull_base = neck_base + (person.neck + 0.035) * _upward(lean + person.neck_lean, roll)
    twist = np.radians(person.twist) * np.cos(turn)
    return Skeleton(
        pelvis=pelvis,
        waist=waist,
        neck_base=neck_base,
        skull_base=skull_base,
        head_up=_upward(0 * lean + person.head_pitch, roll + person.head_tilt),
        twist=twist,
        legs=tuple(_leg(person, side, phases, pelvis) for side in (0, 1)),
        arms=tuple(_arm(person, outfit, side, phases, neck_base, twist) for side in (0, 1)),
        stride=stride,
    )


def _footfall(person: Person, outfit: Outfit, phases: Floats) -> tuple[Floats, float]:
    """The pelvis height that keeps the stance foot on the floor, and the stride at which it does not slip."""
    steps = 40
    grid = np.arange(steps) / steps
    legs = [_leg(person, side, grid, np.zeros((steps, 3))) for side in (0, 1)]
    lowest = [np.min([leg.heel[:, 1], leg.ball[:, 1], leg.toe[:, 1]], axis=0) for leg in legs]
    spectrum = np.fft.rfft(-np.where(grid < 0.5, *lowest))[:3] / steps * np.array([1, 1, 2])
    # The ball of the left foot is planted from 10% to 50% of the cycle.
    planted = legs[0].ball[steps // 10, 0] - legs[0].ball[steps // 2, 0]
    return _series(spectrum, phases) + outfit.sole, float(PELVIS_REACH * planted / 0.4)


def _leg(person: Person, side: int, phases: Floats, pelvis: Floats) -> Leg:
    phases = phases + side * person.step_lag
    sign = SIDE_SIGNS[side]

    def curve(name: str) -> Floats:
        return _series(NORMAL_SPECTRA[name], phases) + _quirk(person, side, name, phases)

    vigour = min(person.stride, 0.4 + 0.6 * person.stride)
    loading = person.stance_knee * _bump(phases, centre=0.15, sharpness=5)
    thigh = 3 + (curve("thigh") - 5) * person.stride + person.thigh_offset + person.knee_offset / 2
    knee = np.maximum(curve("knee") * vigour + person.knee_offset + loading, -3)
    thigh = thigh + loading / 2
    sole = curve("foot") * vigour + person.toe_lift * vigour * _bump(phases, centre=0.98, sharpness=8)

    hip = pelvis + sign * person.hip_width * 0.25 * RIGHT
    hip = hip + (0.006 * person.stride * np.cos(2 * np.pi * phases))[:, None] * FORWARD
    ankle_z = sign * (person.step_width / 2 + 0.012 + 0.01 * _bump(phases, centre=0.78, sharpness=4))
    knee_point = hip + person.thigh * _downward(thigh)
    knee_point[:, 2] = (hip[:, 2] + ankle_z) / 2 + sign * person.knee_splay
    ankle = knee_point + person.shank * _downward(thigh - knee)
    ankle[:, 2] = ankle_z

    splay = sign * np.sin(np.radians(person.toe_out)) * RIGHT
    along, under = _downward(sole + 90) + splay, ankle + ANKLE_HEIGHT * _downward(sole)
    ball = under + 0.5 * person.foot * along
    # The toes stay flat on the floor while the heel rises.
    toes = sole * (1 - 0.85 * _bump(phases, centre=0.5, sharpness=4))
    toe = ball + 0.27 * person.foot * (_downward(toes + 90) + splay)
    return Leg(hip, knee_point, ankle, under - 0.23 * person.foot * along, ball, toe)


def _arm(person: Person, outfit: Outfit, side: int, phases: Floats, neck_base: Floats, twist: Floats) -> ArmJoints:
    sign = SIDE_SIGNS[side]
    phases = phases + side * person.step_lag - person.arm_lag
    share, offset, bend = HELD_ARMS.get(outfit.arms[side], (1.0, person.arm_offset, person.elbow_bend))
    share *= 1 + sign * person.arm_asymmetry
    swing = -max(person.arm_swing, 2) * np.cos(2 * np.pi * phases) + _quirk(person, side, "shoulder", phases)
    flex = -max(person.elbow_swing, 1) * np.cos(2 * np.pi * (phases - 0.04))
    upper = offset + share * swing
    fore = upper + np.maximum(bend + share * (flex + _quirk(person, side, "elbow", phases)), 2)

    reach = sign * (person.shoulder_width / 2 - person.arm_radius * 0.6) * person.girth**0.35
    shoulder = neck_base + reach * across(twist) - (person.shoulder_slope + 0.018) * UP
    out = sign * np.radians(person.arm_out + 110 * outfit.top_bulk + 12 * (person.girth - 1))
    elbow = shoulder + (person.upper_arm - 0.02) * (_downward(upper) + out * RIGHT)
    inward = sign * np.radians(person.forearm_in) * (fore / 40).clip(0, 2)
    direction = _downward(fore) + (out - inward)[:, None] * RIGHT
    wrist = elbow + person.forearm * direction
    return ArmJoints(shoulder, elbow, wrist, wrist + 0.085 * direction)


def across(twist: Floats) -> Floats:
    """The unit vector from the left shoulder to the right one."""
    return np.stack([np.sin(twist), 0 * twist, np.cos(twist)], axis=-1)


def _quirk(person: Person, side: int, curve: str, phases: Floats) -> Floats:
    return _series(np.concatenate([[0], person.quirks[side, CURVES.index(curve)]]), phases)


def _series(spectrum: Floats, phases: Floats) -> Floats:
    return np.asarray((np.exp(2j * np.pi * phases[:, None] * np.arange(len(spectrum))) @ spectrum).real)


def _bump(phases: Floats, centre: float, sharpness: float) -> Floats:
    return np.asarray(np.exp(sharpness * (np.cos(2 * np.pi * (phases - centre)) - 1)))


def _downward(degrees_forward: Floats) -> Floats:
    angle = np.radians(degrees_forward)[:, None]
    return np.asarray(np.sin(angle) * FORWARD - np.cos(angle) * UP)


def _upward(degrees_forward: Floats, degrees_right: Floats) -> Floats:
    angle, roll = np.radians(degrees_forward)[:, None], np.radians(degrees_right)[:, None]
    return np.asarray(np.sin(angle) * FORWARD + np.cos(angle) * UP + np.sin(roll) * RIGHT)
