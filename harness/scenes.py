"""Scores masks and tracks on the public scenes."""

import json
import math
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cv2
import numpy as np

from gaitwatch.pipeline.recording import find_walks
from gaitwatch.vision.box import Box
from harness.datasets import DATA, ffmpeg, unpacked

FIRST_SCORED = {"caviar1": 0, "hall-and-monitor": 0, "pedestrians": 299}  # frames from 0
PERSON_PX = {"caviar1": 79, "hall-and-monitor": 76, "pedestrians": 91}  # the median height in the true masks
UNSCORED_LABELS = (85, 170)
PETS = DATA / "scenes" / "pets2009-s2l1.mp4"
PETS_FPS = 7
OWNER_IOU = 0.3  # the annotated boxes are wider than a body; a box belongs to the person it overlaps most
PURE_SHARE = 0.9
MOVING_SPEED = 0.3  # heights a second: half of a slow walk
SPEED_REACH = 3  # frames to either side, over which it is measured
DEPTH_PER_ROW = 3  # the camera looks down at a slant, which shortens the way towards it


class Purity(NamedTuple):
    """How many walks there were, how many followed one person, and how many people and how much time those cover."""

    walks: int
    pure: int
    people: int
    time_share: float  # of the annotated person-time, which includes standing
    moving: float  # the share of that time in which the person moves
    moving_share: float  # of that moving time


def inspect(clip: Path, *options: object) -> Any:
    command = [sys.executable, "-m", "gaitwatch", "inspect", str(clip), "--json", *map(str, options)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def mask_f1(scene: str, person_px: float | None = None) -> float:
    """Over all scored pixels of all scored frames. With `person_px`, shrunk until people are about that high."""
    truths = sorted(unpacked(f"scenes/{scene}.masks").iterdir())
    clip = DATA / "scenes" / f"{scene}.mp4"
    counts = np.zeros(4)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "masks"
        if person_px:
            scale = person_px / PERSON_PX[scene]
            shrinking = f"scale=2*round(iw*{scale}/2):2*round(ih*{scale}/2):flags=area,setsar=1"
            ffmpeg("-i", clip, "-vf", shrinking, "-qp", 10, clip := Path(scratch) / "shrunk.mp4")
        inspect(clip, "--masks", folder)
        for files in list(zip(truths, sorted(folder.iterdir()), strict=True))[FIRST_SCORED[scene] :]:
            truth, mask = (cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files)
            truth = cv2.resize(truth, mask.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            counts += np.bincount((2 * (truth == 255) + (mask > 0))[~np.isin(truth, UNSCORED_LABELS)], minlength=4)
    _, false_alarms, misses, hits = counts
    return float(2 * hits / (2 * hits + false_alarms + misses))


def pets_truth(with_ignored: bool) -> dict[int, dict[int, Box]]:
    """Boxes by frame (from 0) and person."""
    truth: dict[int, dict[int, Box]] = defaultdict(dict)
    for frame, person, *box, counted in np.loadtxt(PETS.with_suffix(".tracks.txt"), delimiter=",")[:, :7]:
        if counted or with_ignored:
            truth[int(frame) - 1][int(person)] = Box(*box)
    return truth


def pets_purity() -> Purity:
    truth = pets_truth(with_ignored=True)
    walks = inspect(PETS)["walks"]
    owners = []
    covered: set[tuple[int, int]] = set()  # of frame and person
    for walk in walks:
        votes: Counter[int] = Counter()
        for seen in walk["boxes"]:
            box = Box(seen["x"], seen["y"], seen["w"], seen["h"])
            iou, person = max((box.iou(true), person) for person, true in truth[round(seen["t"] * PETS_FPS)].items())
            votes[person] += iou >= OWNER_IOU
        person, frames = votes.most_common(1)[0]
        if frames >= PURE_SHARE * len(walk["boxes"]):
            owners.append(person)
            first, last = (round(walk[key] * PETS_FPS) for key in ("start_s", "end_s"))
            covered |= {(frame, person) for frame in range(first, last + 1)}
    annotated = {(frame, person) for frame, boxes in pets_truth(with_ignored=False).items() for person in boxes}
    moving = {(frame, person) for frame, person in annotated if _speed(truth, frame, person) >= MOVING_SPEED}
    shares = (
        len(covered & annotated) / len(annotated),
        len(moving) / len(annotated),
        len(covered & moving) / len(moving),
    )
    return Purity(len(walks), len(owners), len(set(owners)), *shares)


def _speed(truth: dict[int, dict[int, Box]], frame: int, person: int) -> float:
    """Over the ground, in heights a second."""
    near = [each for each in range(frame - SPEED_REACH, frame + SPEED_REACH + 1) if person in truth.get(each, {})]
    first, last = truth[near[0]][person], truth[near[-1]][person]
    distance = math.hypot(last.centre_x - first.centre_x, DEPTH_PER_ROW * (last.bottom - first.bottom))
    return distance / truth[frame][person].h * PETS_FPS / max(near[-1] - near[0], 1)


def pets_tracking() -> dict[str, float]:
    """MOTA and IDF1 of every track, walking or not, at the usual IoU of 0.5."""
    import motmetrics

    truth = pets_truth(with_ignored=False)
    tally = motmetrics.MOTAccumulator(auto_id=True)

    def compare(frame: Any, outlines: Any) -> None:
        true = truth[round(frame.time_s * PETS_FPS)]
        seen = {track: each.box for track, each in outlines.items() if each}
        distances = np.array([[1 - one.iou(other) for other in seen.values()] for one in true.values()])
        tally.update(list(true), list(seen), np.where(distances <= 0.5, distances, np.nan))

    find_walks(PETS, observe=compare)
    return dict(motmetrics.metrics.create().compute(tally, metrics=["mota", "idf1"], return_dataframe=False))
