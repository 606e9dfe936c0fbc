"""A match's preview as it is stored: its outlines at one bit a pixel, a tenth of the PNG's size."""

import zlib

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait.canvas import COLUMNS, ROWS

PNG_START = b"\x89PNG"  # format 2 stored the picture itself
SMOOTHING_PX = 0.6  # takes the steps out of an edge


def encode_preview(png: bytes) -> bytes:
    tiles = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE))
    inside = tiles[:, COLUMNS:] > 127
    return zlib.compress(np.packbits(inside.T).tobytes())  # a column is much like the one before it


def decode_preview(stored: bytes) -> bytes:
    """As a PNG. The energy image is the mean of the outlines."""
    if stored.startswith(PNG_START):
        return stored
    inside = np.unpackbits(np.frombuffer(zlib.decompress(stored), np.uint8)).reshape(-1, COLUMNS, ROWS)
    phases = [_smoothed(255 * tile.T) for tile in inside]
    energy = np.mean(phases, axis=0).astype(np.uint8)
    return cv2.imencode(".png", np.hstack([energy, *phases]))[1].tobytes()


def _smoothed(outline: Image) -> Image:
    return np.asarray(cv2.GaussianBlur(outline, (3, 3), SMOOTHING_PX))
