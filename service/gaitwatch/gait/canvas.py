"""Puts outlines of any size on one canvas: full height, centre of mass in the middle."""

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.vision.sampling import resample_smoothly

ROWS, COLUMNS = 64, 48


def normalise(mask: Image) -> Image:
    """`mask` is cropped tight to the person."""
    moments = cv2.moments(mask)
    pixel = len(mask) / ROWS
    left = moments["m10"] / max(moments["m00"], 1) + 0.5 - pixel * COLUMNS / 2
    return resample_smoothly(mask, np.array([[pixel, 0, left], [0, pixel, 0]]), (COLUMNS, ROWS))
