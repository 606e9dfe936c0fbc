"""Films short visits between key frames, and compares a gated decode with a full one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaitwatch.inputs import Input
from gaitwatch.pipeline.recording import find_walks, findings, scan
from gaitwatch.synthetic.film import Crossing, Walker, pictures
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.writer import video_writer
from harness.datasets import ffmpeg

FPS = 25
KEY_EVERY = 50
GROUPS_BETWEEN = 4  # long enough for decoding to stop between two visits
SAME_WALK_S = 0.17  # newcomers are looked for about this often, and the two runs need not look at the same moments
H264 = f"-c:v libx264 -preset veryfast -g {KEY_EVERY} -sc_threshold 0"
H265 = f"-c:v libx265 -preset ultrafast -x265-params keyint={KEY_EVERY}:scenecut=0:log-level=0"
CONSTANT_RATE = "-b:v 500k -minrate 500k -maxrate 500k -bufsize 100k -nal-hrd cbr"
ENCODINGS = {  # the strength of the noise, and the encoder's options
    "average rate": (5, f"{H264} -bf 0 -b:v 500k"),
    "constant rate": (5, f"{H264} -bf 0 {CONSTANT_RATE}"),
    "constant rate, noisy": (15, f"{H264} -bf 0 {CONSTANT_RATE}"),
    "constant quality, B-frames": (5, f"{H264} -crf 26"),
    "H.265, open groups": (5, f"{H265} -b:v 300k"),
}


@dataclass(frozen=True)
class Visit:
    """How long a walker is in view, and the FFmpeg filters that are laid over the picture."""

    frames: int  # in which the walker is drawn, around the middle of the picture
    filters: str = "null"


VISITS = {
    "one cycle": Visit(32),  # out of nowhere, so shorter than any real crossing that holds a walk
    "one cycle, far away": Visit(32, "scale=240:136,pad=480:270:120:60:gray"),
    "edge to edge": Visit(150),
}


def film_visits(folder: Path, visit: Visit, encoding: str, step: int) -> Path:
    """Each visit begins `step` frames later in its group of pictures than the one before."""
    once = folder / f"{visit.frames}-{step}.mp4"
    clip = folder / "visits.mp4"
    frames = (visit.frames // KEY_EVERY + GROUPS_BETWEEN) * KEY_EVERY + step
    if not once.exists():
        drawn = list(pictures([Crossing(Walker.numbered(1), visit.frames / FPS / 2)], np.arange(visit.frames) / FPS))
        (nobody,) = pictures([], np.zeros(1))
        with video_writer(once) as write:
            for index, picture in enumerate([nobody] * (frames - visit.frames) + drawn):
                write(picture, index / FPS)
    noise, options = ENCODINGS[encoding]
    filters = f"{visit.filters},setpts=N/{FPS}/TB,noise=alls={noise}:allf=t"
    ffmpeg("-stream_loop", KEY_EVERY // step - 1, "-i", once, "-vf", filters, "-r", FPS, *options.split(), clip)
    return clip


def compare(clip: Path) -> tuple[int, int]:
    """How many walks a full decode finds, and how many of those are found whole otherwise."""
    full = findings(scan(clip_frames(clip), Input.VIDEO)).walks
    gated = find_walks(clip).walks
    return len(full), sum(
        any(each.start_s - SAME_WALK_S < walk.start_s < walk.end_s < each.end_s + SAME_WALK_S for each in gated)
        for walk in full
    )
