"""Which of a stretch's frames and cycles are fit to recognise someone by."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.ndimage import median_filter

from gaitwatch.arrays import Flags, Image
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS
from gaitwatch.gait.cycles import MIN_FRAMES, PERIODS_S, Rhythm, cycle_quality, find_rhythm, split_cycles
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.gait.stretch import Stretch
from gaitwatch.gait.walk import Cycle


def usable_cycles(stretch: Stretch, settings: WalkSettings) -> list[Cycle] | Reason:
    """The usable cycles, or why there is none."""
    if stretch.duration_s < settings.shortest_s:
        return Reason.TOO_SHORT
    if np.median(np.diff(travel.times(stretch.silhouettes))) > 1 / MIN_FRAMES:  # a cycle takes about a second
        return Reason.CHOPPY

    canvases = np.array(stretch.canvases)
    usable = _usable_frames(stretch, canvases, settings)
    silhouettes = list(compress(stretch.silhouettes, usable))
    canvases = canvases[usable]
    if len(silhouettes) < MIN_FRAMES:
        return Reason.TOO_SHORT if stretch.duration_s < settings.ample_s else Reason.STANDING

    velocity = travel.velocity(silhouettes)
    speed = np.linalg.norm(velocity)
    if speed < settings.min_speed or travel.wavering(silhouettes) > settings.max_wavering:
        return Reason.STANDING

    times_s = travel.times(silhouettes)
    rhythm = find_rhythm(times_s, canvases, abs(velocity[0]))
    if _is_running(rhythm, abs(velocity[0]), settings):
        return Reason.RUNNING if speed >= settings.running_speed else Reason.APERIODIC
    if rhythm.period_s == PERIODS_S[-1]:
        return Reason.APERIODIC  # the fit ran into its limit: a slow change of pose, and no steps

    cycles = [
        Cycle(silhouettes[frames], canvases[frames], own.period_s, own.sideways, cycle_quality(times_s[frames], own))
        for frames, own in split_cycles(times_s, canvases, rhythm)
    ]
    return _regular_cycles(cycles, rhythm, settings) if cycles else Reason.TOO_SHORT


def _regular_cycles(cycles: Sequence[Cycle], rhythm: Rhythm, settings: WalkSettings) -> list[Cycle] | Reason:
    min_quality = settings.min_quality if rhythm.sideways or len(cycles) > 1 else settings.lone_frontal_quality
    regular = [cycle for cycle in cycles if cycle.quality >= min_quality]
    if not regular:
        return Reason.APERIODIC
    # The progress may all have been in the cycles just left out: raised arms look like coming closer.
    if travel.wavering([each for cycle in regular for each in cycle.silhouettes]) > settings.max_wavering:
        return Reason.STANDING
    return regular


def _usable_frames(stretch: Stretch, canvases: Image, settings: WalkSettings) -> Flags:
    """Leaves out wrong heights, pauses at the ends and, if enough remains, what grazes an edge or a wall."""
    left, _, widths, heights = np.array([silhouette.box for silhouette in stretch.silhouettes]).T
    fps = len(heights) / stretch.duration_s
    odd_frames = int(fps * settings.recent_s) | 1
    usual_heights = median_filter(heights, odd_frames, mode="mirror")
    usable = np.abs(heights / usual_heights - 1) < settings.height_outlier
    usable &= travel.under_way(stretch.silhouettes, settings.pause_radius, settings.pause_s)

    margins = np.minimum(left, stretch.frame_width - left - widths)
    clear = usable & (margins > settings.side_margin * heights)
    clear &= ~_emerging(canvases, round(fps * settings.emerging_s), settings.partial_trunk)
    return np.asarray(clear if clear.sum() / fps >= settings.ample_s else usable)


def _emerging(canvases: Image, frames: int, partial_trunk: float) -> Flags:
    """The first or last frames, if they show someone coming from behind a wall or going behind it."""
    trunks = canvases[:, : ROWS // 2].sum(axis=(1, 2))
    partial = trunks < partial_trunk * np.median(trunks)
    emerging = np.zeros(len(trunks), bool)
    for order in travel.FROM_EITHER_END:
        hidden = np.flatnonzero(partial[order][: 2 * frames])
        if len(hidden):
            emerging[order][: hidden[-1] + 1 + frames] = True
    return emerging


def _is_running(rhythm: Rhythm, speed_across: float, settings: WalkSettings) -> bool:
    quick = rhythm.fit >= settings.min_quality and rhythm.period_s < settings.running_period_s
    brisk = speed_across > settings.brisk_speed and rhythm.period_s < settings.brisk_period_s
    return quick or brisk
