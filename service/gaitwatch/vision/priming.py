"""Looks ahead in a clip, so that someone in view from the first frame is not taken for background."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import Background, median_planes

LOOK_AHEAD_S = 4.0
MAX_HELD_BYTES = 300 * 2**20  # frames are held rather than decoded twice
SAMPLES = 7


def primed(frames: Iterator[Frame]) -> tuple[Background | None, Iterator[Frame]]:
    """A background from the first seconds, and all the frames, still unconsumed."""
    held: deque[Frame] = deque()
    for frame in frames:
        held.append(frame)
        if frame.time_s - held[0].time_s >= LOOK_AHEAD_S or len(held) * frame.luma.size * 1.5 > MAX_HELD_BYTES:
            break
    alike = [frame for frame in held if frame.size == held[0].size]
    picks = np.linspace(0, len(alike) - 1, SAMPLES).round().astype(int)
    background = Background(median_planes([alike[pick] for pick in picks])) if held else None

    def replay() -> Iterator[Frame]:
        while held:
            yield held.popleft()
        yield from frames

    return background, replay()
