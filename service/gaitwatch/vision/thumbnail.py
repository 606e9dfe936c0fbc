"""The small luma image on which motion is found."""

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.vision.box import Box

PIXELS = 192 * 144
MIN_BLOB_ROWS = 6
MIN_SCALE = 0.115  # that of 1080p, at which the smallest walker whom we accept still makes a blob
# Joins a head, a torso and legs that camouflage has split.
JOINING_KERNEL = np.ones((9, 3), np.uint8)


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    scale = min(max((PIXELS / (width * height)) ** 0.5, MIN_SCALE), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def thumbnail(luma: Image) -> Image:
    size = thumbnail_size(luma.shape[1], luma.shape[0])
    while luma.shape[1] > 2 * size[0] and len(luma) > 1:
        # OpenCV halves exactly several times faster than it scales by any other factor.
        rows, columns = luma.shape[0] // 2, luma.shape[1] // 2
        luma = cv2.resize(luma[: 2 * rows, : 2 * columns], (columns, rows))
    return cv2.GaussianBlur(cv2.resize(luma, size), (3, 3), 0)


def blobs(mask: Image) -> list[Box]:
    """Boxes of the connected regions that could be a person or part of one, largest first."""
    if cv2.countNonZero(mask) < 2 * MIN_BLOB_ROWS:
        return []
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, JOINING_KERNEL)
    contours, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [Box(*cv2.boundingRect(contour)) for contour in contours]
    return sorted((box for box in boxes if box.h >= MIN_BLOB_ROWS and box.w > 1), key=lambda box: -box.area)
