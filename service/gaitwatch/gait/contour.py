"""The ELDA paper's signature: the outline unwrapped into its distance from the centroid."""

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.gait import travel
from gaitwatch.gait.harmonics import faces_left
from gaitwatch.gait.periods import ASPECT_RATIO, DUAL_ELLIPSE
from gaitwatch.gait.walk import Walk
from gaitwatch.vision.subtraction import single_component

POINTS = 260


def contour_signal(mask: Image, points: int = POINTS) -> Floats:
    """Equations 1 to 3: counter-clockwise from the top of the head, scaled to a maximum of 1."""
    body = single_component(above(np.ascontiguousarray(mask)))
    # OpenCV traces an outer border counter-clockwise, from the left end of its top row.
    border = cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0].astype(float)
    crown = border[border[:, 1] <= border[:, 1].min() + 1].mean(axis=0)
    border = np.roll(border, -np.linalg.norm(border - crown, axis=1).argmin(), axis=0)
    distances = np.linalg.norm(border - border.mean(axis=0), axis=1)
    along = np.arange(points) * len(border) / points
    return np.asarray(
        np.interp(along, np.arange(len(border)), distances, period=len(border)) / (distances.max() + 1e-9)
    )


def contour_trajectory(walk: Walk, points: int = POINTS) -> Floats:
    """(frames, points) over the walk's whole periods."""
    silhouettes = walk.silhouettes
    period_s = (ASPECT_RATIO if walk.cycles[0].sideways else DUAL_ELLIPSE).period_s(silhouettes) or np.inf
    elapsed_s = travel.times(silhouettes) - walk.start_s
    kept_s = elapsed_s[-1] // period_s * period_s if elapsed_s[-1] >= period_s else np.inf
    mirror = -1 if faces_left(walk.cycles[0]) else 1
    kept = silhouettes[: np.searchsorted(elapsed_s, kept_s)]
    return np.array([contour_signal(silhouette.mask[:, ::mirror], points) for silhouette in kept])
