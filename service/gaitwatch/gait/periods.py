"""The papers' period detectors: a signal from each outline, then its autocorrelation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import detrend, find_peaks

from gaitwatch.arrays import Floats
from gaitwatch.gait import travel
from gaitwatch.vision.silhouette import Silhouette

RATE_HZ = 200  # uneven frame times are resampled to this
SMOOTHING_S = 0.12
SHORTEST_CYCLE_S = 0.7
MAX_LAG = 0.75  # of the signal's length: beyond it too little overlaps
MAX_PEAKS = 4
PEAK_PROMINENCE = 0.2
LEG_SHARE = 0.45  # of the height


def aspect_ratio(silhouette: Silhouette) -> float:
    return silhouette.box.w / silhouette.box.h


def area_between_legs(silhouette: Silhouette) -> float:
    """The background enclosed by the two legs and the floor, in squared heights."""
    legs = silhouette.mask[round((1 - LEG_SHARE) * len(silhouette.mask)) :] > 127
    enclosed = np.maximum.accumulate(legs, axis=1) & np.maximum.accumulate(legs[:, ::-1], axis=1)[:, ::-1]
    return float(np.count_nonzero(enclosed & ~legs) / len(silhouette.mask) ** 2)


def centre_of_gravity(silhouette: Silhouette) -> float:
    """Its height above the feet, in pixels of the frame."""
    moments = cv2.moments(silhouette.mask)
    return silhouette.box.h * (1 - (moments["m01"] / moments["m00"] + 0.5) / len(silhouette.mask))


def dual_ellipse(silhouette: Silhouette) -> float:
    """Fits an ellipse to each side of a frontal outline, and returns the difference in their elongation."""
    moments = cv2.moments(silhouette.mask)
    left = np.clip(moments["m10"] / moments["m00"] + 0.5 - np.arange(silhouette.mask.shape[1]), 0, 1)
    elongations = []
    for share in (left, 1 - left):
        half = cv2.moments((silhouette.mask * share).astype(np.float32))
        minor, major = np.linalg.eigvalsh([[half["mu20"], half["mu11"]], [half["mu11"], half["mu02"]]])
        elongations.append(np.sqrt(major / (minor + 1e-9)))
    return float(elongations[0] - elongations[1])


class Detector(NamedTuple):
    """A period detector: the signal that it reads from each outline."""

    signal: Callable[[Silhouette], float]
    beats: int  # peaks of the signal in one cycle

    def smoothed(self, silhouettes: Sequence[Silhouette]) -> tuple[Floats, Floats]:
        """Even times, and the standardised, smoothed signal at them."""
        times_s = travel.times(silhouettes)
        even_s = np.arange(times_s[0], times_s[-1], 1 / RATE_HZ)
        signal = detrend(np.interp(even_s, times_s, [self.signal(each) for each in silhouettes]))
        return even_s, uniform_filter1d(signal / (signal.std() + 1e-12), round(SMOOTHING_S * RATE_HZ) | 1)

    def period_s(self, silhouettes: Sequence[Silhouette]) -> float | None:
        """The mean gap between the autocorrelation's major peaks, which are a whole cycle apart."""
        _, signal = self.smoothed(silhouettes)
        overlap = np.arange(len(signal), 0, -1)
        correlation = (np.correlate(signal, signal, "full")[len(signal) - 1 :] / overlap)[: int(MAX_LAG * len(signal))]
        spacing = SHORTEST_CYCLE_S / self.beats * RATE_HZ
        peaks, _ = find_peaks(correlation, distance=spacing, prominence=PEAK_PROMINENCE * correlation[0])
        peaks = peaks[peaks >= spacing][:MAX_PEAKS]
        if not len(peaks):
            return None
        major = peaks[self.beats - 1 :: self.beats]
        return float(major[-1] / len(major) if len(major) else peaks[0] * self.beats) / RATE_HZ


ASPECT_RATIO = Detector(aspect_ratio, beats=2)
AREA_BETWEEN_LEGS = Detector(area_between_legs, beats=2)
CENTRE_OF_GRAVITY = Detector(centre_of_gravity, beats=2)
DUAL_ELLIPSE = Detector(dual_ellipse, beats=1)
