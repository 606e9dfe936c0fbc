"""Films short visits between key frames, and compares a gated decode with a full one."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.inputs import Input
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.recording import findings, read_frames, run, scan
from gaitwatch.synthetic.film import SIZE, Crossing, Walker, pictures
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.frame import Frame
from harness import weather
from harness.weather import FPS, Weather

OFFSETS = 50  # from key frames
QUIET_FRAMES = 100  # between two visits, before a group of pictures: long enough for decoding to stop
SAME_WALK_S = 0.17  # newcomers are looked for about this often, and the two runs need not look at the same moments
H264 = "-c:v libx264 -preset veryfast -sc_threshold 0"
H265 = "-c:v libx265 -preset ultrafast -x265-params scenecut=0:log-level=0"
CONSTANT_RATE = "-b:v 500k -minrate 500k -maxrate 500k -bufsize 100k -nal-hrd cbr"


class Encoding(NamedTuple):
    """The encoder's options, the strength of the sensor's noise, and the frames from one key frame to the next."""

    options: str
    noise: int = 5
    key_every: int = 50


ENCODINGS = {
    "average rate": Encoding(f"{H264} -bf 0 -b:v 500k"),
    "constant rate": Encoding(f"{H264} -bf 0 {CONSTANT_RATE}"),
    "constant rate, noisy": Encoding(f"{H264} -bf 0 {CONSTANT_RATE}", noise=15),
    "constant quality, B-frames": Encoding(f"{H264} -crf 26"),
    "H.265, open groups": Encoding(f"{H265} -b:v 300k"),
    "key frames 10 s apart": Encoding(f"{H264} -bf 0 -b:v 500k", key_every=250),
    "H.265, key frames 10 s apart": Encoding(f"{H265} -b:v 300k", key_every=250),
    "key frames 10 s apart, B-frames": Encoding(f"{H264} -crf 26", key_every=250),
}


@dataclass(frozen=True)
class Visit:
    """How a walker passes the middle of the picture."""

    frames: int  # in which the walker is drawn
    scale: float = 1.0
    contrast: float = 1.0
    heading_deg: float = 0.0
    weather: Weather = weather.calm

    def pictures(self) -> tuple[Image, list[Image]]:
        """The empty scene, and the visit."""
        crossing = Crossing(Walker.numbered(1), self.frames / FPS / 2, self.heading_deg)
        drawn = [*pictures([], np.zeros(1)), *pictures([crossing], np.arange(self.frames) / FPS)]
        nobody, *visit = map(self._shown, drawn)
        return nobody, visit

    def _shown(self, picture: Image) -> Image:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        small = cv2.resize(grey, None, fx=self.scale, fy=self.scale, interpolation=cv2.INTER_AREA)
        across, down = np.subtract(SIZE, small.shape[::-1]) // 2
        padded = np.pad(small, ((down, SIZE[1] - len(small) - down), (across, across)), constant_values=128)
        return cv2.convertScaleAbs(padded, alpha=self.contrast, beta=128 * (1 - self.contrast))


VISITS = {
    "one cycle": Visit(32),  # out of nowhere, so shorter than any real crossing that holds a walk
    "one cycle, far away": Visit(32, scale=0.5),
    "edge to edge": Visit(150),
    **{f"one cycle, far away, {name}": Visit(32, 0.5, weather=each) for name, each in weather.WEATHERS.items()},
    "3 s, faint": Visit(75, scale=0.5, contrast=0.25),
    "3 s, faint, towards the camera": Visit(75, scale=0.7, contrast=0.25, heading_deg=90),
}


def film_visits(folder: Path, visit: Visit, encoding: str, step: int) -> Path:
    """Each visit begins `step` of the OFFSETS later in its group of pictures than the one before."""
    options, noise, key_every = ENCODINGS[encoding]
    groups = math.ceil((visit.frames + QUIET_FRAMES) / key_every) + (visit.weather is not weather.calm) + 1
    frames = groups * key_every + step * key_every // OFFSETS
    nobody, drawn = visit.pictures()
    shown = ([nobody] * (frames - visit.frames) + drawn) * (OFFSETS // step)
    clip = folder / "visits.mp4"
    weather.encode(visit.weather(shown), "-vf", f"noise=alls={noise}:allf=t", *options.split(), "-g", key_every, clip)
    return clip


def compare(clip: Path) -> tuple[int, int, int]:
    """How many walks a full decode finds; how many of those the gate lets through; and how many are found whole.

    A walk that is barely found may be missed in the same frames, when the search for newcomers takes other turns.
    """
    full = findings(scan(clip_frames(clip), Input.VIDEO)).walks
    pipeline = Pipeline()
    decoded = set()

    def noted(frame: Frame) -> Frame:
        decoded.add(round(frame.time_s * FPS))
        return frame

    gated = findings(run(pipeline, map(noted, read_frames(clip, Input.VIDEO, gated_by=pipeline)))).walks
    let_through = sum(all(round(each.time_s * FPS) in decoded for each in walk.silhouettes) for walk in full)
    whole = sum(
        any(each.start_s - SAME_WALK_S < walk.start_s < walk.end_s < each.end_s + SAME_WALK_S for each in gated)
        for walk in full
    )
    return len(full), let_through, whole
