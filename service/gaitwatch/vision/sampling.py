"""Resampling whose cost follows the output's size, however large the frame is."""

import cv2

from gaitwatch.arrays import Floats, Image

INVERSE_LINEAR = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
ALIASING_STEP = 1.6  # source pixels per output pixel above which bilinear sampling skips too many


def resample(source: Image, to_source: Floats, size: tuple[int, ...], border: int = cv2.BORDER_CONSTANT) -> Image:
    """`to_source` maps output to source coordinates, both with pixel edges at whole numbers."""
    (a, b, x), (c, d, y) = to_source[:2].tolist()
    # OpenCV puts whole numbers at pixel centres.
    centred = to_source[:2].copy()
    centred[0, 2], centred[1, 2] = x + (a + b - 1) / 2, y + (c + d - 1) / 2
    return cv2.warpAffine(source, centred, size, flags=INVERSE_LINEAR, borderMode=border)


def resample_smoothly(source: Image, to_source: Floats, size: tuple[int, int]) -> Image:
    """Like `resample`, but averages four samples per pixel when it shrinks."""
    if abs(to_source[1, 1]) < ALIASING_STEP:
        return resample(source, to_source, size)
    doubled = resample(source, to_source * (0.5, 0.5, 1), (2 * size[0], 2 * size[1]))
    return cv2.resize(doubled, size, interpolation=cv2.INTER_AREA)
