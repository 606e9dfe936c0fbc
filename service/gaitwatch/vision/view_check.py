"""Notices a camera that has been covered or pointed elsewhere."""

from typing import Literal

import cv2

from gaitwatch.arrays import Floats, Image
from gaitwatch.vision.thumbnail import thumbnail

PATIENCE_S = 3.0  # a lorry going past is no fault
BLANK_CONTRAST = 2.5  # grey levels of spread
SAME_VIEW_CORRELATION = 0.35
MEMORY_S = 120.0  # the remembered view follows daylight and furniture this slowly
MAX_WEIGHT = 0.1  # of one picture, after a long gap
EDGES_SIZE = (64, 48)


class ViewCheck:
    """Compares a camera's edges with those that it has shown so far."""

    def __init__(self) -> None:
        self._remembered: Floats | None = None
        self._matched_s = 0.0

    def fault(self, luma: Image, time_s: float) -> Literal["covered", "moved"] | None:
        picture = thumbnail(luma)
        blank = picture.std() < BLANK_CONTRAST
        # Edges stay where they are when the light changes; brightness does not.
        slopes = (slope.astype("float32") for slope in cv2.spatialGradient(picture))
        edges = cv2.resize(cv2.sqrt(cv2.magnitude(*slopes)), EDGES_SIZE, interpolation=cv2.INTER_AREA)
        if not blank:
            if self._remembered is None:
                self._remembered = edges
            if cv2.matchTemplate(edges, self._remembered, cv2.TM_CCOEFF_NORMED)[0, 0] > SAME_VIEW_CORRELATION:
                weight = min((time_s - self._matched_s) / MEMORY_S, MAX_WEIGHT)
                self._remembered += (edges - self._remembered) * weight
                self._matched_s = time_s
        if time_s - self._matched_s < PATIENCE_S:
            return None
        return "covered" if blank else "moved"
