"""Reads captured walks, and reduces each to Fourier series of its segments' angles."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from gaitwatch.arrays import Floats

HARMONICS = 5
# Radians, for one side, over a cycle that starts as that foot is farthest ahead. "out" is away from the middle.
CURVES = (
    *("thigh", "shank", "sole", "thigh_out", "shank_out", "toe_out"),
    *("upper_arm", "forearm", "upper_arm_out", "forearm_out"),
    *("hip_ahead", "hip_raised", "shoulder_ahead", "shoulder_raised", "lean", "lean_out"),
)
FOOT_FLAT_PHASE = 0.25
LEAST_SPEED = 0.7  # leg lengths a second; the slower captures turn round halfway
PERIODS_S = np.geomspace(0.7, 1.7, 200)
CMU_JOINTS = {"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "heel": "Foot", "ball": "ToeBase"}
CMU_JOINTS |= {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"}
SCHREIBER_MARKERS = {"knee": ("FLE", "FME"), "ankle": ("FAL", "TAM"), "heel": ("FCC",), "ball": ("FM1", "FM5")}
SCHREIBER_MARKERS |= {"shoulder": ("SAE",), "elbow": ("HLE", "HME"), "wrist": ("RSP", "UHE")}

Joints = dict[str, Floats]  # each (left and right, frames, 3), y up


class Capture(NamedTuple):
    series: Floats  # (sides, curves, terms)
    period_s: float
    speed: float  # leg lengths a second


def waves(phases: Floats) -> Floats:
    """(..., terms): 1, then the cosines, then the sines."""
    angles = 2 * np.pi * phases[..., None] * np.arange(1, HARMONICS + 1)
    return np.concatenate([np.ones_like(angles[..., :1]), np.cos(angles), np.sin(angles)], axis=-1)


def cmu(folder: Path) -> list[list[Capture]]:
    """Each person's walks."""
    people = defaultdict(list)
    for path in sorted(folder.glob("*.bvh")):
        points = _bvh_points(path.read_text())
        joints = {name: np.array([points[f"Left{own}"], points[f"Right{own}"]]) for name, own in CMU_JOINTS.items()}
        middle = len(points["Hips"]) // 2
        steady = slice(max(middle - 36, 2), middle + 36)  # the first frame is a T-pose
        capture = reduced({name: each[:, steady] for name, each in joints.items()}, 30)
        if capture.speed > LEAST_SPEED:
            people[path.name.split("_")[0]].append(capture)
    return list(people.values())


def schreiber(folder: Path) -> list[list[Capture]]:
    """Each person at their preferred pace, then fast."""
    people = defaultdict(list)
    for path in sorted(folder.glob("*_C*.csv")):
        with path.open(newline="") as file:
            names, *rows = csv.reader(file)
        points = np.array(rows, float).reshape(len(rows), -1, 3)[..., [0, 2, 1]] * (1, 1, -1)
        markers = {name.removesuffix("_x"): points[:, index] for index, name in enumerate(names[::3])}
        if "L_FME" in markers:  # without the inner markers, the joints' centres are unknown
            people[path.name.split("_")[0]].append(reduced(_schreiber_joints(markers), 50))
    return [own for own in people.values() if len(own) == 2]


def fukuchi(path: Path) -> Floats:
    """(people, thigh and shank and sole, terms)."""
    tilt, _, _, hip, _, _, knee, ankle, _ = np.radians(np.load(path)[:-1]).transpose(1, 2, 0)
    thigh = hip - tilt
    phases = np.arange(thigh.shape[1]) / thigh.shape[1]
    series = []
    for angles in np.stack([thigh, thigh - knee, thigh - knee + ankle], axis=1):
        reach = np.sin(angles[0]) + np.sin(angles[1])
        ahead = reach - np.roll(reach, len(reach) // 2)
        series.append(_series(angles, phases - _peak_phase(ahead, phases)))
    return np.array(series)


def reduced(joints: Joints, fps: float) -> Capture:
    pelvis = joints["hip"].mean(axis=0)
    travel = (pelvis[-1] - pelvis[0]) * (1, 0, 1)
    forward = travel / np.linalg.norm(travel)
    axes = np.array([forward, (0, 1, 0), np.cross(forward, (0, 1, 0))])
    joints = {name: each @ axes.T for name, each in joints.items()}
    times_s = np.arange(len(pelvis)) / fps
    angles = np.array([_angles(joints, side) for side in (0, 1)])
    period_s = _period_s(angles[:, :3].reshape(6, -1), times_s)
    phases = times_s / period_s
    phases -= _peak_phase(joints["ankle"][0, :, 0] - joints["ankle"][1, :, 0], phases)
    series = np.array([_series(angles[side], phases - side / 2) for side in (0, 1)])
    leg = sum(np.linalg.norm(joints[a] - joints[b], axis=-1).mean() for a, b in (("hip", "knee"), ("knee", "ankle")))
    return Capture(series, period_s, np.linalg.norm(travel) / times_s[-1] / leg)


def _angles(joints: Joints, side: int) -> Floats:
    """(curves, frames)."""
    outward = (1, 1, 2 * side - 1)

    def direction(start: Floats, end: Floats) -> Floats:
        return ((end - start) * outward / np.linalg.norm(end - start, axis=-1, keepdims=True)).T

    angles = {}
    limbs = {"thigh": ("hip", "knee"), "shank": ("knee", "ankle")}
    limbs |= {"upper_arm": ("shoulder", "elbow"), "forearm": ("elbow", "wrist")}
    for name, (start, end) in limbs.items():
        x, y, z = direction(joints[start][side], joints[end][side])
        angles[name], angles[f"{name}_out"] = np.arctan2(x, -y), np.arcsin(z)
    x, y, z = direction(joints["heel"][side], joints["ball"][side])
    angles["sole"], angles["toe_out"] = np.arctan2(y, x), np.arcsin(z)
    for name in ("hip", "shoulder"):
        x, y, _ = direction(joints[name][1 - side], joints[name][side])
        angles[f"{name}_ahead"], angles[f"{name}_raised"] = np.arcsin(x), np.arcsin(y)
    x, y, z = direction(joints["hip"].mean(axis=0), joints["shoulder"].mean(axis=0))
    angles["lean"], angles["lean_out"] = np.arctan2(x, y), np.arcsin(z)
    return np.array([angles[name] for name in CURVES])


def _series(angles: Floats, phases: Floats) -> Floats:
    """The third curve is the sole, which is made level when the foot is flat, wherever its markers were."""
    series = np.linalg.lstsq(waves(phases), angles.T)[0].T
    series[2, 0] -= series[2] @ waves(np.array(FOOT_FLAT_PHASE))
    return series


def _period_s(angles: Floats, times_s: Floats) -> float:
    """A series longer than the capture would fit anything, so the two sides must also agree."""
    both = np.concatenate([angles[:3], angles[3:]], axis=1).T
    designs = (waves(np.concatenate([times_s / each, times_s / each - 0.5])) for each in PERIODS_S)
    misfits = [np.square(design @ np.linalg.lstsq(design, both)[0] - both).sum() for design in designs]
    return float(PERIODS_S[np.argmin(misfits)])


def _peak_phase(signal: Floats, phases: Floats) -> float:
    terms = np.linalg.lstsq(waves(phases), signal)[0]
    return float(np.arctan2(terms[1 + HARMONICS], terms[1]) / (2 * np.pi))


def _schreiber_joints(markers: dict[str, Floats]) -> Joints:
    def middle(*names: str) -> Floats:
        return np.array([np.mean([markers[f"{side}_{name}"] for name in names], axis=0) for side in "LR"])

    joints = {joint: middle(*names) for joint, names in SCHREIBER_MARKERS.items()}
    # The hip's centre, as fractions of the distance between the front iliac spines.
    front, back = middle("IAS"), middle("IPS")
    right = front[1] - front[0]
    forward = (front - back).mean(axis=0)
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    centre = front.mean(axis=0) - 0.19 * np.linalg.norm(right, axis=1, keepdims=True) * forward
    centre -= 0.30 * np.cross(right, forward)
    return joints | {"hip": np.array([centre - 0.36 * right, centre + 0.36 * right])}


def _bvh_points(text: str) -> dict[str, Floats]:
    """Each joint's (frames, 3). In CMU's files the root has a position, and every joint turns about Z, Y and X."""
    hierarchy, motion = text.split("MOTION")
    frames = np.loadtxt(motion.strip().splitlines()[2:])
    turns = iter(frames[:, 3:].reshape(len(frames), -1, 3).transpose(1, 0, 2))
    points, chain = {}, [(frames[:, :3], Rotation.identity(len(frames)))]
    for name, offset, closing in re.findall(r"(\w+)\s*{\s*OFFSET([^\n]+)|(})", hierarchy):
        if closing:
            chain.pop()
            continue
        position, rotation = chain[-1]
        points[name] = position + rotation.apply(np.array(offset.split(), float))
        own = rotation if name == "Site" else rotation * Rotation.from_euler("ZYX", next(turns), degrees=True)
        chain.append((points[name], own))
    return points
