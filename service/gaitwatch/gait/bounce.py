"""Tells walking from running, hopping and jumping by how the head rises and falls.

A walker vaults over a straight leg, so the head dips a little, and just when the legs are widest apart.
A runner is in the air at that moment, and highest. Other gaits spring, and move the head two or three times as far.
None of this depends on how fast the video plays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.gait import travel
from gaitwatch.gait.cycles import Rhythm, sinusoids
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.vision.silhouette import Silhouette

BEATS = np.geomspace(0.9, 3.0, 40)  # per cycle of the legs, whose rhythm is only a guess if they stay together
MIN_BOUNCES = 1.8  # one rise and fall may be a mask that lost its head
# A carried camera moves head and feet alike. A body that bounces also shortens, by at least this share of the bounce.
MIN_OWN_SHARE = 0.6


class Bounce(NamedTuple):
    """Amplitudes of the head's rise and fall, in heights."""

    size: float  # at the rate that fits best
    fit: float  # the share of the variance which that explains
    lift: float  # the part that is in step with the legs: positive if the head is highest when they are widest
    raggedness: float  # the standard deviation of what is left

    @classmethod
    def of(cls, silhouettes: Sequence[Silhouette], rhythm: Rhythm) -> "Bounce":
        times_s = travel.times(silhouettes)
        centred_s = times_s - times_s.mean()
        head, stature = _rise_and_fall(silhouettes, centred_s)
        rates_hz = np.append(BEATS, 2) / rhythm.period_s
        weights, fits = sinusoids(centred_s, head, rates_hz)
        stretching, _ = sinusoids(centred_s, stature, rates_hz)
        sizes = np.linalg.norm(weights, axis=1)
        if not travel.is_known(silhouettes):
            sizes = np.minimum(sizes, np.linalg.norm(stretching, axis=1) / MIN_OWN_SHARE)
        fits = fits * (rates_hz * np.ptp(times_s) >= MIN_BOUNCES)
        best = int(fits.argmax())
        widest = 2 * np.pi * rates_hz[-1] * (rhythm.origin_s - times_s.mean())
        lift = weights[-1] @ (np.cos(widest), np.sin(widest))
        raggedness = float(head.std() * np.sqrt(max(1 - fits[best], 0)))
        return cls(float(sizes[best]), float(fits[best]), float(lift), raggedness)


def other_gait(bounce: Bounce, rhythm: Rhythm, stride: float, settings: WalkSettings) -> Reason | None:
    """What this is, if it is no walk. `stride` is in heights, across the picture."""
    is_ragged = bounce.raggedness > settings.max_raggedness and bounce.fit < settings.clean_bounce_fit
    if is_ragged and stride <= settings.max_stride:
        return None
    is_side_on = rhythm.sideways and rhythm.fit >= settings.clear_fit and rhythm.amplitude >= settings.open_legs
    if is_side_on and bounce.lift > np.interp(stride, settings.long_strides, settings.max_lifts):
        return Reason.RUNNING
    if is_ragged or bounce.fit < settings.min_bounce_fit:
        return None
    legs_stay_together = rhythm.sideways and rhythm.amplitude < bounce.size
    is_odd = legs_stay_together or stride > settings.max_stride
    allowed = settings.max_odd_bounce if is_odd else settings.max_bounce
    return Reason.NOT_WALKING if bounce.size > max(allowed, settings.vault * rhythm.amplitude) else None


def head_dips(silhouettes: Sequence[Silhouette], periods_s: Floats) -> Floats:
    """For each length of cycle, the amplitude of the head's motion at its step rate, in heights."""
    times_s = travel.times(silhouettes)
    centred_s = times_s - times_s.mean()
    head, _ = _rise_and_fall(silhouettes, centred_s)
    # From the share that is explained, since the weights are wild at rates near the frame rate's half.
    return np.asarray(head.std() * np.sqrt(2 * sinusoids(centred_s, head, 2 / periods_s)[1].clip(min=0)))


def _rise_and_fall(silhouettes: Sequence[Silhouette], centred_s: Floats) -> tuple[Floats, Floats]:
    """Of the head and of the stature, in heights."""
    _, tops, _, heights = np.array([silhouette.box for silhouette in silhouettes]).T
    usual_heights = _trend(centred_s, heights)
    return (_trend(centred_s, tops) - tops) / usual_heights, heights / usual_heights - 1


def _trend(centred_s: Floats, values: Floats) -> Floats:
    """A parabola, since someone who approaches grows ever faster."""
    return np.asarray(np.polyval(np.polyfit(centred_s, values, 2), centred_s))
