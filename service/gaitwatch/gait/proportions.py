"""What a walker's proportions say of the picture: whether it is squeezed, and whether it is upright."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from gaitwatch.arrays import above
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS
from gaitwatch.gait.cycles import STRIDE_PER_AMPLITUDE
from gaitwatch.gait.signals import leg_spread
from gaitwatch.gait.tempo import MEAN_PERIOD_S
from gaitwatch.gait.walk import Walk
from gaitwatch.vision.silhouette import Silhouette

HEAD_ROWS = slice(2, 7)
# The body's mean width, the head's and the stride all scale with the picture, and vary apart between people.
HEAD_WEIGHT, STRIDE_WEIGHT = 0.7, 0.1
STRIDE_PER_CADENCE = 0.7  # an exponent: slower walkers take shorter steps
# Those sums for an average adult, in heights. From the front the body is wider, and no stride shows.
SIDE_BREADTH, FRONT_BREADTH = 0.332, 0.282
MIN_TRAVEL = 0.05  # heights a second
MAX_UPRIGHT_BREADTH = 2.2  # wider is someone who lies in the picture
MAX_FILL = 0.68  # of its box: a person fills about half, and a vehicle three quarters


def is_bulky(silhouette: Silhouette) -> bool:
    return cv2.countNonZero(above(silhouette.mask)) > MAX_FILL * silhouette.mask.size


class Proportions(NamedTuple):
    """Coats, bags, youth and a high camera all add to `breadth`. Only a squeezed picture takes much from it."""

    breadth: float  # 1 for an average adult
    is_upright: bool
    travels: bool  # through a fixed picture

    @classmethod
    def of(cls, walk: Walk) -> Self:
        canvases = np.concatenate([cycle.canvases for cycle in walk.cycles])
        widths = canvases.sum(axis=2, dtype=np.float32) / (255 * ROWS)
        body = np.median(widths.mean(axis=1)) + HEAD_WEIGHT * np.median(widths[:, HEAD_ROWS].mean(axis=1))
        velocity = travel.velocity(walk.silhouettes)
        swing = leg_spread(canvases).std()
        stride = abs(velocity[0]) * walk.cycle_s
        if walk.cycles[0].sideways:  # the legs show it too, where the camera follows the walker
            stride = max(stride, STRIDE_PER_AMPLITUDE * swing * np.sqrt(2))
        usual_stride = stride * (walk.cycle_s / MEAN_PERIOD_S) ** STRIDE_PER_CADENCE
        breadth = float(max((body + STRIDE_WEIGHT * usual_stride) / SIDE_BREADTH, body / FRONT_BREADTH))
        legs_are_below = leg_spread(canvases[:, ::-1]).std() < 2 * swing
        is_upright = bool(legs_are_below and breadth < MAX_UPRIGHT_BREADTH)
        return cls(breadth, is_upright, bool(np.linalg.norm(velocity) > MIN_TRAVEL))
