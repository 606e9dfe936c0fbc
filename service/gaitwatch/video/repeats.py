"""Finds the frames that a recorder repeated to reach its nominal frame rate.

Lossy encoding makes a repeat differ a little from its original, so a frame is a repeat if it changes far
less than the last one that moved. A still scene also changes little, and so does a walker after a flash.
Frames are therefore dropped only while the video shows the cadence of repeats: move, hold, move, hold.
Where fewer than half the frames are repeats, the motion is sampled well enough, and all are kept.
"""

import math
from collections import deque
from typing import NamedTuple

import cv2

from gaitwatch.arrays import Image
from gaitwatch.video.frame import Frame

SAMPLE_SIZE = (256, 192)  # pixels that are compared, so that the cost is the same at any resolution
GRID_SIZE = (64, 48)  # cells over which their differences are averaged
NOISE_LEVELS = 10  # grey levels by which encoding changes a cell
MIN_MOTION = 150.0  # grey levels above the noise, summed over the cells: a few cells of clear motion
MAX_REPEAT_SHARE = 0.1  # of the change in the last frame that moved
STEADY_RATIO = 3.0  # two moves in a row are this alike; a move and a badly encoded repeat are not
MAX_HOLD_S = 0.4  # covers 3 frames a second; the colon of a burnt-in clock blinks every 0.5 s
CADENCE_HOLDS = 2  # one could be a stutter
CADENCE_S = 1.2  # within which those holds must have ended
HOLD_JITTER_S = 0.05  # holds differ by a frame unless one rate divides the other
PROOF_MOVES = 6  # in a row, with no hold between them: there are no repeats...
REST_S = 10.0  # ...and none is looked for this long, which saves most of the cost


class Hold(NamedTuple):
    """A picture that stayed for several frames, between two moves."""

    duration_s: float
    end_s: float


class RepeatDetector:
    """Tells repeated frames from new ones as they come, without looking ahead."""

    def __init__(self) -> None:
        self._sample: Image | None = None
        self._motion = 0.0  # the change in the last frame that moved
        self._moved_s = -math.inf
        self._is_holding = False
        self._holds: deque[Hold] = deque(maxlen=CADENCE_HOLDS)
        self._moves = 0  # in a row
        self._proven_s = -math.inf

    def is_repeat(self, frame: Frame, is_refresh: bool = False) -> bool:
        """Takes every frame in turn. A refresh is a key frame amid others: it changes even a still picture."""
        if 0 <= frame.time_s - self._proven_s < REST_S:
            return False
        change = self._change(frame.luma)
        held_s = frame.time_s - self._moved_s
        follows_motion = self._motion >= MIN_MOTION and held_s <= MAX_HOLD_S
        if follows_motion and change <= MAX_REPEAT_SHARE * self._motion:
            self._is_holding = True
            return self._fits_cadence(frame.time_s, held_s)
        moves = 0
        if follows_motion and change >= MIN_MOTION and not is_refresh:
            if self._is_holding:
                self._holds.append(Hold(held_s, frame.time_s))
            elif 1 / STEADY_RATIO < change / self._motion < STEADY_RATIO:
                self._holds.clear()
                moves = self._moves + 1
        self._moves = moves
        if moves >= PROOF_MOVES:
            self._proven_s = frame.time_s
        self._is_holding = False
        self._motion = change
        self._moved_s = frame.time_s
        return False

    def _fits_cadence(self, time_s: float, held_s: float) -> bool:
        """Whether the latest holds were recent and alike, and this one is no longer than they were."""
        if len(self._holds) < CADENCE_HOLDS or time_s - self._holds[0].end_s > CADENCE_S:
            return False
        durations_s = [hold.duration_s for hold in self._holds]
        return max(*durations_s, held_s) - min(durations_s) <= HOLD_JITTER_S

    def _change(self, luma: Image) -> float:
        previous = self._sample
        self._sample = cv2.resize(luma, SAMPLE_SIZE, interpolation=cv2.INTER_NEAREST)
        if previous is None:
            return 0.0
        cells = cv2.resize(cv2.absdiff(self._sample, previous), GRID_SIZE, interpolation=cv2.INTER_AREA)
        return float(cells.clip(min=NOISE_LEVELS).sum()) - NOISE_LEVELS * cells.size
