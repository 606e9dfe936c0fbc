"""Turns a way of walking into the rotations of a body's bones, and keeps the feet on the floor."""

from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.synthetic.skeleton import HELD_ARMS
from gaitwatch.synthetic.wardrobe import Outfit
from models.recipes.walkers.bodies import BONES, Body, of_kind
from models.recipes.walkers.captures import HARMONICS, waves
from models.recipes.walkers.motion import Style

SIDES = np.array([[-1], [1]])
CAPTURED_LEAN = np.radians(-3)  # what upright people measure, from their hips to the markers on their shoulders
CAPTURED_ARM_OUT = np.radians(5)  # the same for the arm, whose marker lies outside the joint
FOOTFALL_STEPS = 24
ROLLING = 1.07  # the foot rolls forwards while it bears the weight
STANCE_FROM = 0.04  # the phase at which the left foot takes the weight


class Posture(NamedTuple):
    """What captures don't tell, in degrees."""

    stoop: float
    neck_lean: float
    head_pitch: float
    head_yaw: float
    head_tilt: float

    @classmethod
    def draw(cls, body: Body, rng: np.random.Generator) -> Self:
        bent = np.interp(body.age_years, (55, 85), (0, 8))
        return cls(*rng.normal((2 + bent, 5 + bent, 3, 0, 0), (3.5, 6.5, 6, 0, 2.5)))

    def on_a_day(self, rng: np.random.Generator) -> Self:
        turned = rng.choice([5, 30], p=[0.85, 0.15])
        return type(self)(*rng.normal(self, (1.0, 3.0, 5.5, turned, 1.5)))


def rotations(style: Style, posture: Posture, outfit: Outfit, phases: Floats) -> Floats:
    """(frames, bones, 3, 3)."""
    angles = style.angles(phases)
    pitch, yaw, roll = np.zeros((3, len(BONES), len(phases)))  # turning y to −x, z to x, and y to z
    stoop, neck_lean, head_pitch, head_yaw, head_tilt = np.radians(posture)

    def rightwards(curve: str) -> Floats:
        return (SIDES * angles[curve]).mean(axis=0)

    lean = angles["lean"].mean(axis=0) - CAPTURED_LEAN
    pitch[:5] = -np.array([lean / 2, lean - stoop, lean + stoop, lean + stoop + neck_lean, 0.3 * lean + head_pitch])
    hips, shoulders = rightwards("hip_ahead"), rightwards("shoulder_ahead")
    yaw[:5] = hips, (hips + shoulders) / 2, shoulders, shoulders / 2, 0.2 * shoulders + head_yaw
    sway = rightwards("lean_out")
    roll[:5] = -rightwards("hip_raised"), sway, (sway - rightwards("shoulder_raised")) / 2, sway, sway / 2 + head_tilt

    for side, arm in enumerate(outfit.arms):
        if arm in HELD_ARMS:
            share, offset_deg, bend_deg = HELD_ARMS[arm]
            for name, held_deg in (("upper_arm", offset_deg), ("forearm", offset_deg + bend_deg)):
                free = angles[name][side]
                angles[name][side] = np.radians(held_deg) + share * (free - free.mean())
    angles["upper_arm_out"] += 2 * outfit.top_bulk - CAPTURED_ARM_OUT / 2
    for name in ("thigh", "shank", "upper_arm", "forearm"):
        pitch[of_kind(name)], roll[of_kind(name)] = angles[name], -SIDES * angles[f"{name}_out"]
    for each in (pitch, roll):
        each[of_kind("hand")] = each[of_kind("forearm")]
    # The toes stay flat on the floor while the heel rises.
    planted = np.exp(4 * (np.cos(2 * np.pi * (np.array([phases, phases - 0.5]) - 0.52)) - 1))
    pitch[of_kind("foot")], pitch[of_kind("toes")] = angles["sole"], angles["sole"] * (1 - 0.85 * planted)
    yaw[of_kind("foot")] = yaw[of_kind("toes")] = -SIDES * angles["toe_out"] / 2
    return _turn(pitch.T, 0, 1) @ _turn(yaw.T, 2, 0) @ _turn(roll.T, 1, 2)


def pelvis_path(body: Body, grid_rotations: Floats, phases: Floats) -> Floats:
    """(frames, 3): the shift that keeps the stance foot still. The rotations are at even steps through a cycle."""
    sole = np.flatnonzero(body.vertices[:, 1] < 0.012)
    points, _ = body.part(sole).posed(body.vertices[sole], grid_rotations)
    steps = np.arange(FOOTFALL_STEPS)
    is_left = body.vertices[sole, 2] < 0
    is_stance = is_left == ((steps / FOOTFALL_STEPS - STANCE_FROM) % 1 < 0.5)[:, None]
    lowest = np.where(is_stance, points[..., 1], np.inf).argmin(axis=1)
    slip = points[(steps + 1) % FOOTFALL_STEPS, lowest] - points[steps - 1, lowest]
    grid = waves(steps / FOOTFALL_STEPS)
    smooth = np.isin(np.arange(grid.shape[1]), [0, 1, 2, 1 + HARMONICS, 2 + HARMONICS])
    height = np.linalg.lstsq(grid[:, smooth], -points[steps, lowest, 1])[0]
    stride = -ROLLING * np.median(slip[:, 0]) * FOOTFALL_STEPS / 2
    sway = -0.012 * np.sin(2 * np.pi * phases)
    return np.column_stack([stride * (phases - phases.mean()), waves(phases)[:, smooth] @ height, sway])


def _turn(angles: Floats, start: int, end: int) -> Floats:
    matrices = np.tile(np.eye(3), (*angles.shape, 1, 1))
    matrices[..., start, start] = matrices[..., end, end] = np.cos(angles)
    matrices[..., end, start] = np.sin(angles)
    matrices[..., start, end] = -np.sin(angles)
    return matrices
