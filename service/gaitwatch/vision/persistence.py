"""Tells a walker from a gust, a jolt or a streak of rain: the walker shows again a moment later."""

from enum import IntEnum, auto

import cv2
import numpy as np

from gaitwatch.arrays import Flags, Image

REACH = 0.1  # of the picture's height: by more, only someone wider than that moves on between two checks


class Motion(IntEnum):
    """What one check shows, from least to most."""

    NONE = auto()
    UNKNOWN = auto()  # too much noise to tell
    FAINT = auto()
    CLEAR = auto()


class Persistence:
    """Compares where one check suspects motion with where the one before it did."""

    def __init__(self) -> None:
        self._nearby: Image | None = None

    def judge(self, suspects: Flags | None) -> Motion:
        """`suspects` is (rows, columns), or has a channel for each direction."""
        before = self._nearby
        self._nearby = None
        if suspects is None or not suspects.any():
            return Motion.NONE
        kernel = np.ones((2 * round(REACH * len(suspects)) + 1,) * 2, np.uint8)
        self._nearby = cv2.dilate(suspects.astype(np.uint8), kernel)
        if before is not None and before.shape == suspects.shape and before[suspects].any():
            return Motion.CLEAR
        return Motion.FAINT
