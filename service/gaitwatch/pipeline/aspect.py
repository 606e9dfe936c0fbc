"""Infers a picture's true shape from how broad its walkers look, and from the shapes that cameras have.

One slim walker looks like an average one squeezed by a sixth. So a picture is corrected only if its own shape is
none that a camera films, and one that does would make its people normal.
"""

import math
from collections.abc import Sequence
from statistics import median

from gaitwatch.gait.proportions import Proportions
from gaitwatch.gait.reasons import Certainty, Fault, Reason
from gaitwatch.video.corrections import MAX_ASPECT

CAMERA_SHAPES = (9 / 16, 3 / 4, 4 / 3, 16 / 9)  # width over height
SHAPE_TOLERANCE = 0.03  # encoders round sizes to whole blocks
MASK_RESPONSE = 0.87  # an exponent: the mask network widens squeezed people a little
MIN_GAIN, MIN_MEASURED_GAIN = 1.15, 1.25  # of width: people cannot show less
# Breadths. Adults in sound footage have 0.85 to 1.35.
SLIMMEST, SLIM, BROADEST = 0.85, 0.9, 1.35
SLIMMER_THAN_SEEN, INHUMANLY_SLIM = 0.81, 0.66
MANY_WALKS = 5  # they are not all of slim people
STRETCHED_SHAPE = 1.9  # recorders store single fields or "960H" at least this wide


def aspect_fault(shape: float, walkers: Sequence[Proportions]) -> Fault | None:
    """`shape` is the picture's width over its height."""
    breadth = median_breadth(walkers)
    if breadth > BROADEST and shape > STRETCHED_SHAPE:
        return _fault(_true_shape(shape, breadth), Certainty.SUSPECTED)
    if breadth >= SLIM:
        return None
    true_shape = (breadth < SLIMMER_THAN_SEEN and doubled(shape)) or _true_shape(shape, breadth)
    # A picture that moves was filmed by hand or cropped afterwards, and its shape says nothing.
    is_fixed = any(walker.travels for walker in walkers)
    is_odd = is_fixed and not _camera_shape(shape)
    if is_odd and breadth < SLIMMEST and _camera_shape(true_shape) and true_shape >= MIN_MEASURED_GAIN * shape:
        return _fault(true_shape, Certainty.MEASURED)
    if is_fixed and breadth < INHUMANLY_SLIM:
        return _fault(true_shape, Certainty.SEEN)
    if is_odd or breadth < SLIMMER_THAN_SEEN or (len(walkers) >= MANY_WALKS and breadth < SLIMMEST):
        return _fault(true_shape, Certainty.SUSPECTED)
    return None


def doubled(shape: float) -> float | None:
    """The true shape, if this is that of a recorder which stores half the width."""
    true_shape = _camera_shape(2 * shape)
    return true_shape if true_shape and true_shape > 1 else None


def median_breadth(walkers: Sequence[Proportions]) -> float:
    return median(walker.breadth for walker in walkers)


def _true_shape(shape: float, breadth: float) -> float:
    """The least change that gives a camera's shape and plausible people; failing that, average people."""
    for candidate in sorted(CAMERA_SHAPES, key=lambda candidate: abs(math.log(candidate / shape))):
        gain = candidate / shape
        if max(gain, 1 / gain) >= MIN_GAIN and SLIMMEST <= breadth * gain**MASK_RESPONSE <= BROADEST:
            return candidate
    return float(shape / breadth ** (1 / MASK_RESPONSE))


def _camera_shape(shape: float) -> float | None:
    return next((usual for usual in CAMERA_SHAPES if abs(shape / usual - 1) < SHAPE_TOLERANCE), None)


def _fault(true_shape: float, certainty: Certainty) -> Fault:
    return Fault(Reason.WRONG_ASPECT, round(min(max(true_shape, 1 / MAX_ASPECT), MAX_ASPECT), 3), certainty)
