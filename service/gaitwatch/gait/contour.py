"""The ELDA paper's signature: the outline unwrapped into its distance from the centroid."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.embedding.harmonics import faces_left
from gaitwatch.gait.walk import Walk
from gaitwatch.vision.subtraction import single_component

POINTS = 260
CROWN = 0.04  # of the height
WHOLE_BODY = 0.9  # of the height: a component with less has lost its head or legs


def contour_signal(body: Image, points: int = POINTS) -> Floats:
    """Equations 1 to 3: counter-clockwise from the top of the head, scaled to a maximum of 1."""
    # OpenCV traces an outer border counter-clockwise.
    border = cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0].astype(float)
    top = border[:, 1].min()
    crown = border[border[:, 1] <= top + CROWN * np.ptp(border[:, 1]), 0].mean(), top - 1
    border = np.roll(border, -np.linalg.norm(border - crown, axis=1).argmin(), axis=0)
    # Equal steps in true length, so that a pixel staircase does not stretch the signal.
    border = uniform_filter1d(border, 3, axis=0, mode="wrap")
    lengths = np.cumsum(np.linalg.norm(np.diff(border, axis=0, prepend=border[-1:]), axis=1)) + 1e-9
    along = lengths[0] + np.arange(points) * lengths[-1] / points
    border = np.column_stack([np.interp(along, lengths, axis, period=lengths[-1]) for axis in border.T])
    distances = np.linalg.norm(border - border.mean(axis=0), axis=1)
    return np.asarray(distances / (distances.max() + 1e-9))


def contour_trajectory(walk: Walk, points: int = POINTS) -> Floats:
    """(frames, points), for every frame that holds a whole body."""
    mirror = -1 if faces_left(walk.cycles[0]) else 1
    bodies = [single_component(above(silhouette.mask[:, ::mirror])) for silhouette in walk.silhouettes]
    whole = [body for body in bodies if cv2.boundingRect(body)[3] >= WHOLE_BODY * len(body)]
    return np.array([contour_signal(body, points) for body in whole or bodies])
