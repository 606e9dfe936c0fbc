"""Looks ahead in a clip, so that someone in view from the first frame is not taken for background."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from gaitwatch.video.frame import Frame

LOOK_AHEAD_S = 4.0
MAX_HELD_BYTES = 300 * 2**20  # frames are held rather than decoded twice
BYTES_PER_PIXEL = 1.5  # of YUV 4:2:0


def sampled_ahead(frames: Iterator[Frame], count: int) -> tuple[list[Frame], Iterator[Frame]]:
    """Frames spread over the first seconds, and all the frames, still unconsumed."""
    held: deque[Frame] = deque()
    for frame in frames:
        held.append(frame)
        held_bytes = len(held) * frame.luma.size * BYTES_PER_PIXEL
        if frame.time_s - held[0].time_s >= LOOK_AHEAD_S or held_bytes > MAX_HELD_BYTES:
            break
    if not held:  # a part of a clip may have no frames
        return [], frames
    alike = [frame for frame in held if frame.size == held[0].size]

    def replay() -> Iterator[Frame]:
        while held:
            yield held.popleft()
        yield from frames

    return [alike[round(pick)] for pick in np.linspace(0, len(alike) - 1, count)], replay()
