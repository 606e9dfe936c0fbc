"""Looks in motion vectors for something that keeps moving one way, as rain, noise and poor contrast cannot hide."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from gaitwatch.arrays import Flags, Floats
from gaitwatch.vision.gate_settings import GateSettings
from gaitwatch.vision.tolerance import Tolerance

BODY_KERNEL = np.ones((2, 1), np.uint8)  # blocks: the smallest walker fills two, one above the other
STEP_KERNEL = np.ones((1, 3), np.uint8)  # blocks by which a walker may move on between the packets of one check
USUAL_INTERVAL_S = 1 / 25


class TravelCheck:
    """An encoder finds chance vectors in noise, but not the same ones in several pictures in a row."""

    def __init__(self, settings: GateSettings) -> None:
        self._settings = settings
        self._sway = Tolerance(settings.travel_px / 2, settings.max_sway_px)

    def suspects(self, fields: Iterator[Floats], interval_s: float) -> Flags | None:
        """By block and direction. Takes only as many fields of vectors as it needs; None if there are none."""
        if (first := next(fields, None)) is None:
            return None
        min_px = self._settings.travel_px * min(interval_s / USUAL_INTERVAL_S, 1)
        needed = np.maximum(np.atleast_3d(self._sway.levels(first.shape[:2])), min_px)
        suspects = _speeds(first) > needed
        for _ in range(self._settings.travel_packets - 1):
            if not suspects.any() or (field := next(fields, None)) is None or field.shape != first.shape:
                break
            suspects &= _speeds(field) > needed
        return np.asarray(suspects)

    def learn(self, runs: Sequence[Sequence[Floats]]) -> None:
        """Each run is the vectors of neighbouring pictures of the empty scene."""
        if len({field.shape for run in runs for field in run}) == 1:
            self._sway.learn([np.min([_speeds(field) for field in run], axis=0).max(axis=2) for run in runs if run])


def _speeds(field: Floats) -> Floats:
    """(rows, columns, 4): how fast a body near each block moves right, down, left and up."""
    return cv2.dilate(cv2.erode(cv2.merge([field, -field]), BODY_KERNEL), STEP_KERNEL)
