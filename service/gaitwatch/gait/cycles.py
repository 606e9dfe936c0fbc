"""Finds the gait cycle by fitting a sinusoid to the legs' motion.

A least-squares fit needs little more than one cycle, and takes gaps and uneven frame times as they are.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.gait.signals import foot_swing, leg_spread

# Reaches down to a sprint, so that running is measured as running and not as a walk of twice the period.
PERIODS_S = np.geomspace(0.56, 1.8, 100)
# From the front the signal is faint, and beyond these bounds a step's echo or slow drift wins.
FRONTAL_PERIODS_S = PERIODS_S[(PERIODS_S > 0.68) & (PERIODS_S < 1.6)]
LOCAL_TEMPO = np.geomspace(0.86, 1.16, 25)  # how far one cycle's period may differ from its walk's
USUAL_PERIOD_S, PERIOD_SPREAD = 1.05, 0.4  # a log-normal prior, used only to choose between peaks
UNEVEN_STEP_WEIGHT = 0.4  # below 1, so that half the period never fits as well as the whole
MIN_FRAMES = 6  # in a cycle: three for each step
SIDEWAYS_AMPLITUDE = 0.011  # heights of leg spread; below it the legs swing towards the camera
SIDEWAYS_FIT = 0.5  # of the leg spread's variance
SIDEWAYS_SPEED = 0.3  # heights per second across the picture
# In heights: legs that move less in a cycle are taken to be still.
MIN_SIDEWAYS_AMPLITUDE, MIN_FRONTAL_AMPLITUDE = 0.0044, 0.003
STRIDE_PER_AMPLITUDE = 14.0  # a walker's stride over the amplitude of their leg spread
FULL_CYCLE = 0.95  # of the period
MAX_HOLE = 0.4  # of the period without a frame
RIDGE = 0.01  # keeps the fit solvable when the frames fall on the sinusoid's zeros


class Rhythm(NamedTuple):
    """The sinusoid that fits the legs' motion best."""

    period_s: float
    origin_s: float  # a moment of phase 0: widest stride, or the feet farthest right
    amplitude: float
    fit: float  # the share of the signal's variance that the sinusoid explains
    sideways: bool

    def phases(self, times_s: Floats) -> Floats:
        return (times_s - self.origin_s) / self.period_s


def find_rhythm(times_s: Floats, canvases: Image, speed_across: float) -> Rhythm:
    """`speed_across` is in heights per second; masks that follow the walker have none."""
    side = fit_rhythm(times_s, canvases, PERIODS_S, sideways=True)
    if speed_across > SIDEWAYS_SPEED or (side.amplitude >= SIDEWAYS_AMPLITUDE and side.fit >= SIDEWAYS_FIT):
        return side
    return fit_rhythm(times_s, canvases, FRONTAL_PERIODS_S, sideways=False)


def fit_rhythm(
    times_s: Floats, canvases: Image, periods_s: Floats, sideways: bool, spread: float = PERIOD_SPREAD
) -> Rhythm:
    """The best of `periods_s`, with a straight-line trend allowed for."""
    signal, beats = (leg_spread(canvases), 2) if sideways else (foot_swing(canvases), 1)
    middle_s = times_s.mean()
    weights, fits = sinusoids(times_s - middle_s, signal, beats / periods_s)
    if sideways:
        # From an angle, one step looks wider than the next.
        _, uneven_fits = sinusoids(times_s - middle_s, signal, 1 / periods_s)
        fits = fits + UNEVEN_STEP_WEIGHT * np.minimum(uneven_fits, 1 - fits)
    is_peak = (fits >= np.append(fits[1:], 0)) & (fits >= np.append(0, fits[:-1]))
    prior = np.exp(-0.5 * (np.log(periods_s / USUAL_PERIOD_S) / spread) ** 2)
    best = int((fits * is_peak * prior).argmax())
    cosine, sine = weights[best]
    origin_s = middle_s + np.arctan2(sine, cosine) / (2 * np.pi * beats) * periods_s[best]
    return Rhythm(float(periods_s[best]), float(origin_s), float(np.hypot(cosine, sine)), float(fits[best]), sideways)


def split_cycles(times_s: Floats, canvases: Image, rhythm: Rhythm) -> list[tuple[slice, Rhythm]]:
    """Each whole cycle's frames and own rhythm. Frames left over are shared out, so that none is wasted.

    Holes take no time here, so a cycle that one interrupts is completed from the frames after it.
    """
    intervals_s = np.diff(times_s)
    usual_s = np.median(intervals_s)
    seen_s = np.append(0, np.where(intervals_s > MAX_HOLE * rhythm.period_s, usual_s, intervals_s).cumsum())
    duration_s = float(seen_s[-1] + usual_s)
    count = int(duration_s / rhythm.period_s + 1 - FULL_CYCLE)
    if count == 0:
        return []
    if count == 1:
        return [(slice(0, len(times_s)), rhythm)]
    edges = np.searchsorted(seen_s, duration_s * np.arange(count + 1) / count - 1e-6).tolist()
    spans = _whole_spans(times_s, edges, rhythm)
    context = round(len(times_s) / count / 2)
    cycles = []
    for span in spans:
        # One cycle alone is too little to measure its tempo by.
        around = slice(max(span.start - context, 0), span.stop + context)
        tempo = fit_rhythm(times_s[around], canvases[around], rhythm.period_s * LOCAL_TEMPO, rhythm.sideways)
        cycles.append((span, fit_rhythm(times_s[span], canvases[span], np.array([tempo.period_s]), rhythm.sideways)))
    return cycles


def cycle_quality(times_s: Floats, rhythm: Rhythm) -> float:
    """From 0 to 1: how periodic the legs are. 0 if they barely move, or a part of the cycle is missing."""
    moving = rhythm.amplitude >= (MIN_SIDEWAYS_AMPLITUDE if rhythm.sideways else MIN_FRONTAL_AMPLITUDE)
    return rhythm.fit if moving and _is_whole(times_s, rhythm) else 0.0


def _whole_spans(times_s: Floats, edges: list[int], rhythm: Rhythm) -> list[slice]:
    """The frames between the edges. Those that leave a part of the cycle unseen join a neighbour."""
    kept = edges[:1]
    for edge in edges[1:]:
        if _is_whole(times_s[kept[-1] : edge], rhythm):
            kept.append(edge)
    return [slice(start, end) for start, end in pairwise([0, *kept[1:-1], edges[-1]])]


def _is_whole(times_s: Floats, rhythm: Rhythm) -> bool:
    phases = np.sort(rhythm.phases(times_s) % 1)
    return len(phases) >= MIN_FRAMES and np.diff(phases, append=phases[0] + 1).max() <= MAX_HOLE


def sinusoids(centred_s: Floats, signal: Floats, rates_hz: Floats) -> tuple[Floats, Floats]:
    """For each rate: the weights of the cosine and sine, and the share of variance that they explain."""
    angles = 2 * np.pi * rates_hz[:, None] * centred_s
    waves = _detrended(np.stack([np.cos(angles), np.sin(angles)], axis=1), centred_s)
    signal = _detrended(signal, centred_s)
    overlaps = waves @ signal
    weights = np.linalg.solve(waves @ waves.transpose(0, 2, 1) + RIDGE * np.eye(2), overlaps[..., None])[..., 0]
    return weights, (weights * overlaps).sum(axis=1) / (signal @ signal + 1e-12)


def _detrended(values: Floats, centred_s: Floats) -> Floats:
    slope = (values @ centred_s / (centred_s @ centred_s))[..., None]
    return np.asarray(values - values.mean(axis=-1, keepdims=True) - slope * centred_s)
