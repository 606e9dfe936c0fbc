"""The two papers' background subtraction, for comparison with the default segmenter."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from gaitwatch.arrays import Flags, Image, above
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import median_planes
from gaitwatch.vision.priming import sampled_ahead

BACKGROUND_SAMPLES = 15
MIN_THRESHOLD = 12  # grey levels: Otsu would split pure noise in an empty frame
MORPHOLOGY_KERNEL = np.ones((3, 3), np.uint8)
CLOSING_HEIGHT = 0.1  # of the outline's height
SHADOW_BRIGHTNESS = (0.55, 0.95)  # of the background's
SHADOW_SATURATION_RISE = 25
SHADOW_HUE_SHIFT = 20  # in OpenCV's half degrees


def elda_masks(frames: Iterator[Frame]) -> Iterator[Frame]:
    samples, frames = sampled_ahead(frames, BACKGROUND_SAMPLES)
    background = least_median_of_squares([frame.luma for frame in samples])
    for frame in frames:
        mask = cv2.morphologyEx(otsu(cv2.absdiff(frame.luma, background)), cv2.MORPH_OPEN, MORPHOLOGY_KERNEL)
        yield Frame(frame.time_s, (single_component(mask),))


def kfda_masks(frames: Iterator[Frame]) -> Iterator[Frame]:
    samples, frames = sampled_ahead(frames, BACKGROUND_SAMPLES)
    background = Frame(0.0, tuple(median_planes(samples)))
    background_bgr = background.to_bgr()
    for frame in frames:
        difference = cv2.absdiff(frame.luma, background.luma)
        difference[hsv_shadow(frame.to_bgr(), background_bgr)] = 0
        yield Frame(frame.time_s, (cv2.medianBlur(otsu(difference), 3),))


def least_median_of_squares(images: Sequence[Image]) -> Image:
    """Per pixel, the p that minimises median((image - p)²): the middle of the shortest half of the values."""
    ordered = np.sort(images, axis=0).astype(np.int16)
    half = len(images) // 2
    low, high = ordered[: len(images) - half], ordered[half:]
    shortest = (high - low).argmin(axis=0)[None]
    return np.asarray(np.take_along_axis((low + high) // 2, shortest, axis=0)[0], np.uint8)


def hsv_shadow(frame_bgr: Image, background_bgr: Image) -> Flags:
    """Where the frame is a somewhat darker copy of the background's colour."""
    seen, empty = (cv2.cvtColor(each, cv2.COLOR_BGR2HSV).astype(np.float32) for each in (frame_bgr, background_bgr))
    brightness = seen[..., 2] / (empty[..., 2] + 1e-3)
    hue_shift = np.abs((seen[..., 0] - empty[..., 0] + 90) % 180 - 90)
    darker = (brightness >= SHADOW_BRIGHTNESS[0]) & (brightness <= SHADOW_BRIGHTNESS[1])
    return np.asarray(
        darker & (seen[..., 1] - empty[..., 1] <= SHADOW_SATURATION_RISE) & (hue_shift <= SHADOW_HUE_SHIFT)
    )


def otsu(difference: Image) -> Image:
    threshold, _ = cv2.threshold(difference, 0, 255, cv2.THRESH_OTSU)
    return above(difference, max(threshold, MIN_THRESHOLD))


def single_component(mask: Image) -> Image:
    """Close gaps, fill holes, and keep the largest connected region."""
    reach = max(round(CLOSING_HEIGHT * cv2.boundingRect(mask)[3]), 1)
    padded = np.pad(mask, reach)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((2 * reach + 1, 3), np.uint8))[
        reach:-reach, reach:-reach
    ]
    count, labels, stats, _ = cv2.connectedComponentsWithStats(closed)
    if count < 2:
        return closed
    return np.asarray(binary_fill_holes(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()) * np.uint8(255))
