"""Which of a stretch's frames and cycles are fit to recognise someone by."""

import numpy as np
from scipy.ndimage import median_filter

from gaitwatch.arrays import Flags, Image
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS
from gaitwatch.gait.cycles import MIN_FRAMES, MIN_QUALITY, PERIODS_S, Rhythm, cycle_quality, find_rhythm, split_cycles
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.stretch import RECENT_S, STILL_SPEED, Stretch
from gaitwatch.gait.walk import Cycle

SHORTEST_S = 0.6
MAX_WAVERING = 0.2
LONE_FRONTAL_QUALITY = 0.6  # one cycle of a faint signal can fit a sinusoid by chance
HEIGHT_OUTLIER = 0.09  # from the neighbouring frames': a head or feet were lost
SIDE_MARGIN = 0.1  # heights
AMPLE_S = 1.4
PARTIAL_TRUNK = 0.8  # of the usual area
EMERGING_S = 0.2  # the trailing leg stays hidden this much longer than the trunk
HEIGHT_WAVER = 0.058  # about its trend within a cycle; more means that someone else is in the outline
# Walkers switch to a run near 140 steps a minute and 1.3 heights a second.
RUNNING_PERIOD_S, RUNNING_SPEED = 0.76, 0.6
BRISK_PERIOD_S, BRISK_SPEED = 0.95, 1.36


def usable_cycles(stretch: Stretch) -> list[Cycle] | Reason:
    """The usable cycles, or why there is none."""
    if stretch.duration_s < SHORTEST_S:
        return Reason.TOO_SHORT
    if np.median(np.diff(travel.times(stretch.silhouettes))) > 1 / MIN_FRAMES:
        return Reason.CHOPPY
    canvases = np.array(stretch.canvases)
    steady = _sound_frames(stretch, canvases)
    silhouettes = [silhouette for silhouette, keep in zip(stretch.silhouettes, steady, strict=True) if keep]
    if len(silhouettes) < MIN_FRAMES:
        return Reason.TOO_SHORT if stretch.duration_s < AMPLE_S else Reason.STANDING
    times_s, canvases = travel.times(silhouettes), canvases[steady]
    velocity = travel.velocity(silhouettes)
    if stretch.filmed and (np.linalg.norm(velocity) < STILL_SPEED or travel.wavering(silhouettes) > MAX_WAVERING):
        return Reason.STANDING
    rhythm = find_rhythm(times_s, canvases, abs(velocity[0]))
    if _is_running(rhythm, abs(velocity[0])):
        return Reason.RUNNING if not stretch.filmed or np.linalg.norm(velocity) > RUNNING_SPEED else Reason.APERIODIC
    if rhythm.period_s == PERIODS_S[-1]:
        return Reason.APERIODIC  # the fit ran into its limit: a slow change of pose, and no steps
    found = split_cycles(times_s, canvases, rhythm)
    cycles = [
        Cycle(silhouettes[frames], canvases[frames], own.period_s, own.sideways, cycle_quality(times_s[frames], own))
        for frames, own in found
    ]
    needed = MIN_QUALITY if rhythm.sideways or len(cycles) > 1 else LONE_FRONTAL_QUALITY
    usable = [cycle for cycle in cycles if cycle.quality >= needed and (not stretch.filmed or _is_one_height(cycle))]
    if not usable or 3 * len(usable) < len(cycles):
        return Reason.APERIODIC if found else Reason.TOO_SHORT
    # The progress may all have been in the cycles just left out: raised arms look like coming closer.
    kept = [silhouette for cycle in usable for silhouette in cycle.silhouettes]
    if stretch.filmed and travel.wavering(kept) > MAX_WAVERING:
        return Reason.STANDING
    return usable


def _sound_frames(stretch: Stretch, canvases: Image) -> Flags:
    """Leaves out wrong heights, pauses at the ends and, if enough remains, what grazes an edge or a wall."""
    left, _, widths, heights = np.array([silhouette.box for silhouette in stretch.silhouettes]).T
    rate = len(heights) / stretch.duration_s
    usual = median_filter(heights, int(rate * RECENT_S) | 1, mode="mirror")
    sound = np.abs(heights / usual - 1) < HEIGHT_OUTLIER
    if stretch.filmed:
        sound &= travel.under_way(stretch.silhouettes)
    clear = sound & (np.minimum(left, stretch.frame_width - left - widths) > SIDE_MARGIN * heights)
    if stretch.filmed:
        clear &= ~_emerging(canvases, round(rate * EMERGING_S))
    return np.asarray(clear if clear.sum() / rate >= AMPLE_S else sound)


def _emerging(canvases: Image, frames: int) -> Flags:
    """The first or last frames, if they show someone coming from behind a wall or going behind it."""
    trunks = canvases[:, : ROWS // 2].sum(axis=(1, 2))
    partial, emerging = trunks < PARTIAL_TRUNK * np.median(trunks), np.zeros(len(trunks), bool)
    for order in (slice(None), slice(None, None, -1)):
        if len(hidden := np.flatnonzero(partial[order][: 2 * frames])):
            emerging[order][: hidden[-1] + 1 + frames] = True
    return emerging


def _is_one_height(cycle: Cycle) -> bool:
    heights = np.log([silhouette.box.h for silhouette in cycle.silhouettes])
    trend = np.polynomial.Polynomial.fit(times_s := travel.times(cycle.silhouettes), heights, 1)
    return bool(np.std(heights - trend(times_s)) < HEIGHT_WAVER)


def _is_running(rhythm: Rhythm, speed_across: float) -> bool:
    quick = rhythm.fit >= MIN_QUALITY and rhythm.period_s < RUNNING_PERIOD_S
    return quick or (speed_across > BRISK_SPEED and rhythm.period_s < BRISK_PERIOD_S)
