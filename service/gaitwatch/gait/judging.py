"""Which of a stretch's frames and cycles are fit to recognise someone by."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
from scipy.ndimage import median_filter

from gaitwatch.arrays import Flags, Floats, Image
from gaitwatch.gait import travel
from gaitwatch.gait.bounce import Bounce, other_gait
from gaitwatch.gait.canvas import ROWS
from gaitwatch.gait.cycles import (
    FRONTAL_PERIODS_S,
    MIN_FRAMES,
    PERIODS_S,
    STRIDE_PER_AMPLITUDE,
    Rhythm,
    cycle_quality,
    find_rhythm,
    split_cycles,
)
from gaitwatch.gait.reasons import Fault, Reason
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.gait.stretch import Stretch
from gaitwatch.gait.tempo import FAIR_FIT, rhythm_at_any_speed, speed_fault
from gaitwatch.gait.walk import Cycle
from gaitwatch.vision.silhouette import Silhouette


def usable_cycles(stretch: Stretch, settings: WalkSettings) -> list[Cycle] | Reason:
    """The usable cycles, or why there is none."""
    verdict = _judged(stretch, settings)
    if isinstance(verdict, Fault):
        return verdict.reason
    if verdict is Reason.STANDING and _ground_covered(stretch.silhouettes) > settings.min_ground:
        return Reason.APERIODIC
    return verdict


def speed_fault_in(stretch: Stretch) -> Fault | None:
    """What lies behind `Reason.WRONG_SPEED`."""
    parts = sorted(stretch.unbroken_parts(), key=lambda part: -part.duration_s)
    verdicts = chain(
        (_judged(each, stretch.settings) for each in (stretch, *parts)),
        (_judged(each.unanchored(), stretch.settings.without_travel()) for each in (stretch, *parts)),
    )
    return next((verdict for verdict in verdicts if isinstance(verdict, Fault)), None)


def _judged(stretch: Stretch, settings: WalkSettings) -> list[Cycle] | Reason | Fault:
    if stretch.duration_s < settings.shortest_s:
        return Reason.TOO_SHORT

    canvases = np.array(stretch.canvases)
    usable = _usable_frames(stretch, canvases, settings)
    silhouettes = list(compress(stretch.silhouettes, usable))
    canvases = canvases[usable]
    is_choppy = np.median(np.diff(travel.times(stretch.silhouettes))) > 1 / MIN_FRAMES  # a cycle takes about a second
    if len(silhouettes) < MIN_FRAMES:
        if is_choppy:
            return Reason.CHOPPY
        return Reason.TOO_SHORT if stretch.duration_s < settings.ample_s else Reason.STANDING

    times_s = travel.times(silhouettes)
    velocity = travel.velocity(silhouettes)
    speed_across = abs(float(velocity[0]))
    rhythm = rhythm_at_any_speed(silhouettes, canvases, find_rhythm(times_s, canvases, speed_across), settings)
    is_slowed = rhythm.period_s > PERIODS_S[-1] and speed_across * rhythm.period_s < settings.max_stride
    if is_choppy and not is_slowed:
        return Reason.CHOPPY
    min_speed = settings.min_speed / rhythm.period_s if is_slowed else settings.min_speed
    if np.linalg.norm(velocity) < min_speed or travel.wavering(silhouettes) > settings.max_wavering:
        return Reason.STANDING
    if objection := _not_a_walk(silhouettes, rhythm, velocity, settings):
        return objection

    cycles = [
        Cycle(silhouettes[frames], canvases[frames], own.period_s, own.sideways, cycle_quality(times_s[frames], own))
        for frames, own in split_cycles(times_s, canvases, rhythm)
    ]
    return _regular_cycles(cycles, rhythm, settings) if cycles else Reason.TOO_SHORT


def _not_a_walk(
    silhouettes: Sequence[Silhouette], rhythm: Rhythm, velocity: Floats, settings: WalkSettings
) -> Reason | Fault | None:
    """First by the body's mechanics, which are the same at any playing speed, and then by the pace."""
    speed_across = abs(float(velocity[0]))
    stride = speed_across * rhythm.period_s
    bounce = Bounce.of(silhouettes, rhythm)
    if gait := other_gait(bounce, rhythm, stride, settings):
        return gait
    is_at_frontal_limit = rhythm.period_s == FRONTAL_PERIODS_S[-1] and not rhythm.sideways
    if rhythm.period_s == PERIODS_S[-1] or (is_at_frontal_limit and rhythm.fit >= FAIR_FIT):
        return Reason.APERIODIC  # the fit ran into its limit: a slow change of pose, and no steps
    is_slow = rhythm.period_s > PERIODS_S[-1]
    is_quick = rhythm.period_s < settings.running_period_s
    has_walking_steps = rhythm.fit >= FAIR_FIT and stride < settings.max_stride
    if has_walking_steps and (is_slow or (is_quick and rhythm.sideways and bounce.lift < 0)):
        return speed_fault(rhythm, max(stride, STRIDE_PER_AMPLITUDE * rhythm.amplitude * rhythm.sideways), settings)
    if is_slow:
        return Reason.RUNNING  # in slow motion: the stride is too long for a walk
    if not rhythm.sideways and np.ptp(travel.times(silhouettes)) < rhythm.period_s:
        return Reason.TOO_SHORT
    if _is_running(rhythm, speed_across, settings):
        return Reason.RUNNING if np.linalg.norm(velocity) >= settings.running_speed else Reason.APERIODIC
    return None


def _ground_covered(silhouettes: Sequence[Silhouette]) -> float:
    """In heights. Percentiles, since a mask that loses its legs for a moment looks like a leap into the distance."""
    low, high = np.percentile(travel.path(silhouettes), (10, 90), axis=0)
    return float(np.linalg.norm(high - low))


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
