"""Judges single pictures of a scene that is believed to be empty. In doubt, it says that something moves."""

from enum import Enum, auto

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.vision.alignment import Alignment
from gaitwatch.vision.background import MIN_CHANGE_LEVELS, noise_threshold
from gaitwatch.vision.box import Box
from gaitwatch.vision.gate_settings import GateSettings
from gaitwatch.vision.settings import MIN_HEIGHT_PX
from gaitwatch.vision.thumbnail import blobs, thumbnail, thumbnail_size

BLUR_ROWS = 2  # that the thumbnail adds to a blob


class Motion(Enum):
    """What one residual shows."""

    NONE = auto()
    UNKNOWN = auto()  # too much noise to tell
    FAINT = auto()
    CLEAR = auto()


class ChangeDetector:
    """Looks for change in key frames and residuals, and learns from false alarms where to overlook it."""

    def __init__(self, settings: GateSettings) -> None:
        self._settings = settings
        self._reference: Image | None = None
        self._flicker: Floats = np.zeros((0, 0), np.float32)  # the level that each pixel must exceed
        self._clocks: list[Box] = []
        # What gave the latest alarm:
        self._alarm_levels: Floats | None = None
        self._small_changes: list[Box] = []

    def set_reference(self, luma: Image) -> None:
        self._reference = thumbnail(luma)

    def has_changed(self, luma: Image) -> bool:
        """Whether a whole picture differs from the reference by more than shake and exposure."""
        seen = thumbnail(luma)
        if self._reference is None:
            self._reference = seen
        expected = self._reference
        if seen.shape != expected.shape:
            return True
        if changes := self._changes(seen, expected):
            alignment = Alignment().refined(expected, seen, np.zeros_like(seen))
            changes = self._changes(seen, alignment.exposed(alignment.moved(expected)))
        walker_rows = MIN_HEIGHT_PX * len(seen) / len(luma) + BLUR_ROWS
        self._small_changes = changes if all(blob.h < walker_rows for blob in changes) else []
        return bool(changes)

    def motion_in(self, residual: Image) -> Motion:
        """`residual` is a predicted picture that was decoded on flat grey."""
        settings = self._settings
        levels = self._levels(residual)
        if self._flicker.shape != levels.shape:
            self._flicker = np.zeros_like(levels)
        self._flicker *= settings.flicker_decay
        self._alarm_levels = None
        is_clear = levels.max() > settings.clear_levels
        if not is_clear and np.count_nonzero(levels > settings.noisy_levels) > settings.noisy_share * levels.size:
            return Motion.UNKNOWN
        if not (levels > np.maximum(self._flicker, settings.faint_levels)).any():
            return Motion.NONE
        self._alarm_levels = levels
        return Motion.CLEAR if is_clear else Motion.FAINT

    def learn(self, false_alarm: bool) -> None:
        """Takes what full analysis made of the latest alarm, so as not to fall for the same lamp or clock again."""
        settings = self._settings
        if false_alarm and self._alarm_levels is not None:
            nearby = cv2.dilate(self._alarm_levels, np.ones(settings.limb_size[::-1], np.uint8))
            needed = np.minimum(settings.flicker_margin * nearby, settings.clear_levels)
            self._flicker = np.maximum(self._flicker, needed)
        if false_alarm and self._small_changes:
            self._clocks = [self._row_of_digits(digit) for digit in self._small_changes]
        self._alarm_levels = None
        self._small_changes = []

    def _row_of_digits(self, digit: Box) -> Box:
        reach = self._settings.clock_digits * digit.h  # a digit is about as wide as it is tall
        return Box(digit.x - reach, digit.y, digit.w + 2 * reach, digit.h).padded(1)

    def _levels(self, residual: Image) -> Floats:
        """The local root mean square of the fine detail, at thumbnail size."""
        small = cv2.resize(residual, thumbnail_size(*residual.shape[::-1])).astype(np.float32)
        detail = self._without_clocks(small - cv2.blur(small, self._settings.detail_size))
        return cv2.sqrt(np.abs(cv2.blur(detail * detail, self._settings.limb_size)))

    def _changes(self, seen: Image, expected: Image) -> list[Box]:
        change = self._without_clocks(cv2.absdiff(seen, expected))
        threshold = min(max(noise_threshold(change), MIN_CHANGE_LEVELS), self._settings.max_change_levels)
        return blobs(above(change, threshold))

    def _without_clocks(self, change: Image) -> Image:
        for clock in self._clocks:
            change[clock.slices()] = 0
        return change
