"""A walk as one small picture, so that a person can check a match. It shows outlines, never the video."""

import cv2
import numpy as np

from gaitwatch.embedding.harmonics import AlignedCycle
from gaitwatch.gait.walk import Walk

PHASES = 12


def preview(walk: Walk) -> bytes:
    """A PNG of tiles in a row: the best cycle's energy image, then PHASES of its outlines."""
    cycle = max(walk.cycles, key=lambda cycle: cycle.quality)
    canvases = AlignedCycle.of(cycle).canvases  # all face right, so that two can be compared
    phases = canvases[np.arange(PHASES) * len(canvases) // PHASES]
    tiles = np.hstack([canvases.mean(axis=0).astype(np.uint8), *phases])
    return cv2.imencode(".png", tiles)[1].tobytes()
