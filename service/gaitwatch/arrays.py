"""The kinds of array that the stages pass to each other."""

from typing import Any, TypeAlias

import cv2
from numpy.typing import NDArray

# OpenCV's stubs widen every dtype, so these aliases document intent and leave the dtype open.
Image: TypeAlias = NDArray[Any]  # uint8, (rows, columns) or (rows, columns, channels)
Floats: TypeAlias = NDArray[Any]
Labels: TypeAlias = NDArray[Any]  # class names or indices, one per sample
Flags: TypeAlias = NDArray[Any]  # bool


def above(image: Image, level: float = 127) -> Image:
    """A mask: 255 where the image is brighter than `level`, and 0 elsewhere."""
    return cv2.threshold(image, level, 255, cv2.THRESH_BINARY)[1]
