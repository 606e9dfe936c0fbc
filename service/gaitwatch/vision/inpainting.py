"""Guesses the background behind a person, from what surrounds them in a single picture."""

import cv2
import numpy as np

from gaitwatch.arrays import Image, above

MARGIN_KERNEL = np.ones((5, 5), np.uint8)  # around the rough mask, which may be too thin
# The spread in pixels and the weight of each blur. The wider ones matter only where the narrower find nothing.
BLURS = ((2.0, 1.0), (6.0, 0.03), (20.0, 0.001))
ACROSS_PER_DOWN = 2  # scenes change less from side to side


def painted_out(picture: Image, person: Image) -> Image:
    """`picture` is (Y, U, V), all zero beyond the frame's edge. The person is replaced by normalised convolution."""
    in_frame = picture[1] > 0
    is_free = in_frame & (cv2.dilate(above(person), MARGIN_KERNEL) == 0)
    weighted = np.dstack([*(picture * is_free), is_free]).astype(np.float32)
    blurred = np.zeros_like(weighted)
    for spread, weight in BLURS:
        blurred += weight * cv2.GaussianBlur(weighted, (0, 0), spread, sigmaY=spread / ACROSS_PER_DOWN)
    guessed = (blurred[..., :3] / (blurred[..., 3:] + 1e-9)).transpose(2, 0, 1)
    return np.where(is_free | ~in_frame, picture, guessed.round()).astype(np.uint8)
