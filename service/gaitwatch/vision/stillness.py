"""Judges single pictures of a scene that is believed to be empty. In doubt, it says that something moves."""

from enum import Enum, auto

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.vision.alignment import Alignment
from gaitwatch.vision.background import MIN_CHANGE_LEVELS, NOISE_MULTIPLE
from gaitwatch.vision.box import Box
from gaitwatch.vision.sighting import MIN_HEIGHT_PX
from gaitwatch.vision.thumbnail import blobs, thumbnail, thumbnail_size

MAX_CHANGE_LEVELS = 12  # beyond this, what raises the median change is no noise
BLUR_ROWS = 2  # that the thumbnail adds to a blob
CLOCK_DIGITS = 6  # either side of one that was seen to change, each about as wide as it is tall
# Sizes are in thumbnail pixels, and levels are a residual's root mean square.
DETAIL_SIZE = (5, 5)  # anything coarser is a smear from decoding without a reference
LIMB_SIZE = (7, 15)
FAINT_LEVELS, CLEAR_LEVELS = 3.3, 7.0  # nine looks in ten at a distant walker give over 4.4
TOO_NOISY_LEVELS = 1.8  # over a tenth of the picture: a walker could hide in that
# A flickering lamp or a trembling edge raises the level that is needed there, for some minutes.
RESTLESS_MARGIN, RESTLESS_FORGETTING = 1.4, 0.999


class Stir(Enum):
    NONE = auto()
    NOISE = auto()  # too much to tell
    FAINT = auto()
    CLEAR = auto()


class Stillness:
    def __init__(self) -> None:
        self._reference: Image | None = None
        self._restless: Floats = np.zeros((0, 0), np.float32)
        self._clocks: list[Box] = []
        # What gave the latest alarm:
        self._stirring: Floats | None = None
        self._small_changes: list[Box] = []

    def compare_with(self, luma: Image) -> None:
        self._reference = thumbnail(luma)

    def has_changed(self, luma: Image) -> bool:
        """Whether a whole picture differs from the reference by more than shake and exposure."""
        seen = thumbnail(luma)
        expected = self._reference = seen if self._reference is None else self._reference
        if seen.shape != expected.shape:
            return True
        if changes := self._changes(seen, expected):
            alignment = Alignment().refined(expected, seen, np.zeros_like(seen))
            changes = self._changes(seen, alignment.exposed(alignment.moved(expected)))
        too_small = MIN_HEIGHT_PX * len(seen) / len(luma) + BLUR_ROWS
        self._small_changes = changes if all(blob.h < too_small for blob in changes) else []
        return bool(changes)

    def stir(self, residual: Image) -> Stir:
        """Whether something moves in a predicted picture that was decoded on flat grey."""
        small = cv2.resize(residual, thumbnail_size(*residual.shape[::-1])).astype(np.float32)
        detail = self._without_clocks(small - cv2.blur(small, DETAIL_SIZE))
        levels = cv2.sqrt(np.abs(cv2.blur(detail * detail, LIMB_SIZE)))
        if self._restless.shape != levels.shape:
            self._restless = np.zeros_like(levels)
        self._restless *= RESTLESS_FORGETTING
        self._stirring = None
        if levels.max() <= CLEAR_LEVELS and np.count_nonzero(levels > TOO_NOISY_LEVELS) > levels.size / 10:
            return Stir.NOISE
        if not (levels > np.maximum(self._restless, FAINT_LEVELS)).any():
            return Stir.NONE
        self._stirring = levels
        return Stir.CLEAR if levels.max() > CLEAR_LEVELS else Stir.FAINT

    def learn(self, false_alarm: bool) -> None:
        """Takes what full analysis made of the latest alarm, so as not to fall for the same lamp or clock again."""
        if false_alarm and self._stirring is not None:
            nearby = cv2.dilate(self._stirring, np.ones(LIMB_SIZE[::-1], np.uint8))
            self._restless = np.maximum(self._restless, np.minimum(RESTLESS_MARGIN * nearby, CLEAR_LEVELS))
        if false_alarm and self._small_changes:
            rows = (Box(x - CLOCK_DIGITS * h, y, w + 2 * CLOCK_DIGITS * h, h) for x, y, w, h in self._small_changes)
            self._clocks = [row.padded(1) for row in rows]
        self._stirring, self._small_changes = None, []

    def _changes(self, seen: Image, expected: Image) -> list[Box]:
        change = self._without_clocks(cv2.absdiff(seen, expected))
        noise = NOISE_MULTIPLE * float(np.median(change[::5, ::5]))
        return blobs(above(change, min(max(noise, MIN_CHANGE_LEVELS), MAX_CHANGE_LEVELS)))

    def _without_clocks(self, change: Image) -> Image:
        for clock in self._clocks:
            change[clock.slices()] = 0
        return change
