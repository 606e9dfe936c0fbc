"""Judges single pictures of a scene that is believed to be empty. In doubt, it says that something moves."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gaitwatch.arrays import Flags, Floats, Image, above
from gaitwatch.vision.alignment import Alignment
from gaitwatch.vision.background import ALIGNMENT_STEPS, MIN_CHANGE_LEVELS, NOISE_SAMPLE_STEP_PX, noise_threshold
from gaitwatch.vision.box import Box
from gaitwatch.vision.gate_settings import GateSettings
from gaitwatch.vision.persistence import Motion
from gaitwatch.vision.settings import MIN_HEIGHT_PX
from gaitwatch.vision.thumbnail import blobs, thumbnail
from gaitwatch.vision.tolerance import Tolerance

BLUR_ROWS = 2  # that the thumbnail adds to a blob


class ChangeDetector:
    """Looks for change in key frames and residuals, and learns from false alarms where to overlook it."""

    def __init__(self, settings: GateSettings) -> None:
        self._settings = settings
        self._reference: Image | None = None
        self._flicker: Floats = np.zeros((0, 0), np.float32)  # the level that each pixel must exceed
        self._clocks: list[Box] = []
        self._key_unrest = Tolerance(0, settings.max_unrest_levels, least=settings.max_change_levels)
        self._residual_unrest = Tolerance(settings.faint_levels, settings.max_unrest_levels)
        # What gave the latest alarm:
        self._alarm_levels: Floats | None = None
        self._small_changes: list[Box] = []

    @property
    def is_restless(self) -> bool:
        """Whether leaves or rain have raised what is overlooked."""
        return self._key_unrest.is_raised or self._residual_unrest.is_raised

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
        changes = self._changes(seen, expected)
        alignment = Alignment()
        for _ in range(ALIGNMENT_STEPS):
            if changes:
                alignment = alignment.refined(expected, seen, np.zeros_like(seen))
                expected = alignment.exposed(alignment.moved(self._reference))
                changes = self._changes(seen, expected)
        walker_rows = MIN_HEIGHT_PX * len(seen) / len(luma) + BLUR_ROWS
        self._small_changes = changes if all(blob.h < walker_rows for blob in changes) else []
        return bool(changes)

    def motion_in(self, residual: Image) -> tuple[Motion, Flags | None]:
        """And where it is. `residual` is a predicted picture that was decoded on flat grey, at thumbnail size."""
        settings = self._settings
        levels = self.levels(residual)
        if self._flicker.shape != levels.shape:
            self._flicker = np.zeros_like(levels)
        self._flicker *= settings.flicker_decay
        self._alarm_levels = None
        unusual = levels * (levels > self._residual_unrest.levels(levels.shape))
        is_clear = unusual.max() > settings.clear_levels
        if not is_clear and np.count_nonzero(unusual > settings.noisy_levels) > settings.noisy_share * levels.size:
            return Motion.UNKNOWN, None
        suspects = unusual > np.maximum(self._flicker, settings.faint_levels)
        if not suspects.any():
            return Motion.NONE, None
        self._alarm_levels = levels
        return Motion.CLEAR if is_clear else Motion.FAINT, suspects

    def motion_in_burst(self, residuals: Image) -> Flags:
        """Where the sum of several residuals stands out from the noise."""
        settings = self._settings
        levels = self.levels(residuals)
        noise = np.percentile(levels[::NOISE_SAMPLE_STEP_PX], settings.burst_noise_percentile)
        needed = np.clip(settings.burst_noise_multiple * noise, settings.min_burst_levels, settings.clear_levels)
        return np.asarray(levels > needed)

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

    def learn_pictures(self, thumbnails: Sequence[Image]) -> None:
        """Takes pictures in which nobody was found, so as to overlook what never rests in them."""
        if len({each.shape for each in thumbnails}) == 1:
            self._key_unrest.learn([self._solid_change(*pair) for pair in pairwise(thumbnails)])

    def learn_residuals(self, levels: Sequence[Floats]) -> None:
        """The same for the levels of residuals."""
        self._residual_unrest.learn(levels)

    def _row_of_digits(self, digit: Box) -> Box:
        reach = self._settings.clock_digits * digit.h  # a digit is about as wide as it is tall
        return Box(digit.x - reach, digit.y, digit.w + 2 * reach, digit.h).padded(1)

    def levels(self, residual: Image) -> Floats:
        """The local root mean square of the fine detail."""
        small = residual.astype(np.float32)
        detail = self._without_clocks(small - cv2.blur(small, self._settings.detail_size))
        return cv2.sqrt(np.abs(cv2.blur(detail * detail, self._settings.limb_size)))

    def _changes(self, seen: Image, expected: Image) -> list[Box]:
        changed = self._changed(seen, expected)
        if self._key_unrest.is_raised:
            changed *= self._solid_change(seen, expected) > self._key_unrest.levels(seen.shape)
        return blobs(changed)

    def _changed(self, seen: Image, expected: Image) -> Image:
        change = self._without_clocks(cv2.absdiff(seen, expected))
        threshold = min(max(noise_threshold(change), MIN_CHANGE_LEVELS), self._settings.max_change_levels)
        return above(change, threshold)

    def _solid_change(self, seen: Image, expected: Image) -> Floats:
        """The mean change over a small trunk, wherever a pixel has changed."""
        mean = cv2.blur(cv2.subtract(seen, expected, dtype=cv2.CV_32F), self._settings.trunk_size)
        return np.asarray(np.abs(mean) * (self._changed(seen, expected) > 0))

    def _without_clocks(self, change: Image) -> Image:
        for clock in self._clocks:
            change[clock.slices()] = 0
        return change
