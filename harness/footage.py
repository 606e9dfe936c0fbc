"""The public sets as clips to send, sound and spoiled, and what a worker makes of each."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import joblib
import numpy as np

from gaitwatch.inputs import DEFAULT_FPS, Input, RecordingKind
from gaitwatch.pipeline.observation import Observed, observe_recording
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.video.collection import Recording, discover
from harness import datasets, protocols

VIDEO_FAULTS = {
    "half width": "scale=160:240,setsar=1",
    "squeezed": "scale=240:240,setsar=1",
    "stretched": "scale=428:240,setsar=1",
    "tilted": "rotate=8*PI/180",
    "slowed": "setpts=2*PTS",
    "blurred": "gblur=sigma=2.5",
}
MASK_FAULTS = ("haloed", "footless", "cut through")

People = dict[str, list[Recording]]


@cache
def recordings(name: str) -> list[Recording]:
    """A public set, or a fault's name: then KTH's d4 or CASIA-C's normal walks with that fault."""
    if name in VIDEO_FAULTS:
        return _spoiled(name, [each for each in protocols.kth() if each.matches("d4_*")], RecordingKind.VIDEO)
    if name in MASK_FAULTS:
        return _spoiled(name, [each for each in protocols.casia_c() if each.matches("fn*")], RecordingKind.SILHOUETTES)
    return {"kth": protocols.kth, "casia-a": protocols.casia_a, "casia-c": protocols.casia_c}[name]()


@cache
def people(name: str, glob: str) -> People:
    found = defaultdict(list)
    for recording in recordings(name):
        if recording.matches(glob):
            found[recording.subject].append(recording)
    return dict(found)


def kind_of(recording: Recording) -> Input:
    return Input.SILHOUETTES if recording.path.is_dir() else Input.VIDEO


class Observations(dict[Recording, Observed]):
    """Each recording's walks, read when first needed."""

    def __missing__(self, recording: Recording) -> Observed:
        return self.setdefault(recording, _observe(recording))


def _observe(recording: Recording) -> Observed:
    use_one_core()
    return observe_recording(recording.path, kind_of(recording), DEFAULT_FPS, keep_outlines=False)


def _spoiled(fault: str, sound: Sequence[Recording], material: RecordingKind) -> list[Recording]:
    def spoil(recording: Recording, folder: Path) -> None:
        target = folder / recording.subject / recording.name
        (target.parent if material is RecordingKind.VIDEO else target).mkdir(parents=True, exist_ok=True)
        if material is RecordingKind.VIDEO:
            datasets.ffmpeg("-i", recording.path, "-vf", VIDEO_FAULTS[fault], "-qp", 10, "-preset", "ultrafast", target)
            return
        for file in recording.path.glob("*.png"):
            cv2.imwrite(str(target / file.name), _spoiled_mask(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), fault))

    def build(folder: Path) -> None:
        joblib.Parallel(n_jobs=-1, prefer="threads")(joblib.delayed(spoil)(each, folder) for each in sound)

    return discover(datasets.cached(fault.replace(" ", "-"), build), material)


def _spoiled_mask(mask: np.ndarray, fault: str) -> np.ndarray:
    _, top, _, height = cv2.boundingRect(mask)
    if fault == "haloed":
        return cv2.dilate(mask, np.ones((max(3, round(0.05 * height)),) * 2, np.uint8))
    start, end = (0.87, 1.0) if fault == "footless" else (0.38, 0.46)
    mask[top + round(start * height) : top + round(end * height)] = 0
    return mask
