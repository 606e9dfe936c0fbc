"""Checks on what the service answers."""

from base64 import b64decode

import cv2
import numpy as np


def assert_problem(answer, status, code):
    assert (answer.status_code, answer.json()["code"]) == (status, code)
    assert answer.headers["content-type"] == "application/problem+json"


def picture(image):
    """From bytes or a data URL."""
    data = b64decode(image.partition(",")[2]) if isinstance(image, str) else image
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)


def assert_shows_a_walk(preview):
    energy, *steps = np.hsplit(picture(preview), 13)
    assert energy[20, 24] > 200 > 10 > energy[20, 2]
    strides = [np.ptp(np.flatnonzero(step[-12:].any(axis=0))) for step in steps]
    assert max(strides) > 1.5 * min(strides)
