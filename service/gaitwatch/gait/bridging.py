"""Judges a stretch that may have gaps in it, or that a moving camera may have filmed."""

from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from gaitwatch.gait import footing, travel
from gaitwatch.gait.cycles import USUAL_PERIOD_S
from gaitwatch.gait.judging import usable_cycles
from gaitwatch.gait.reasons import OTHER_GAITS, Reason
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.gait.stretch import Stretch
from gaitwatch.gait.walk import Cycle


def cycles_in(stretch: Stretch) -> list[Cycle] | Reason:
    """The usable cycles, or why there is none. Each part between gaps is judged alone, unless the whole gives more."""
    parts = stretch.unbroken_parts()
    verdicts = [_judged(part) for part in parts]
    cycles = _cycles_of(verdicts)
    # The longest part gives the reason, since the gaps themselves would pass for a low frame rate.
    longest, verdict = max(zip(parts, verdicts, strict=True), key=lambda pair: pair[0].duration_s)
    if verdict in OTHER_GAITS and 2 * _frames(cycles) < len(longest.silhouettes):
        return verdict  # a scrap of a run or of slow motion can pass for a step
    if len(parts) > 1 and _is_worth_joining(stretch, cycles):
        whole = _judged(stretch)
        if not isinstance(whole, Reason) and (not cycles or _is_same_pace(whole, cycles, stretch.settings)):
            cycles = max(cycles, whole, key=_frames)
    return _with_leftovers(stretch, cycles) if cycles else verdict


def _with_leftovers(stretch: Stretch, cycles: list[Cycle]) -> list[Cycle]:
    """On a curve the view changes, and the rhythm of one part misses the steps of another. Those are judged alone."""
    spans_s = [(cycle.silhouettes[0].time_s, cycle.silhouettes[-1].time_s) for cycle in cycles]
    leftovers = (part for rest in stretch.outside(spans_s) for part in rest.unbroken_parts())
    verdicts = (_judged(part) for part in leftovers if part.duration_s >= USUAL_PERIOD_S)
    clear = [cycle for cycle in _cycles_of(verdicts) if cycle.quality >= stretch.settings.leftover_quality]
    more = [cycle for cycle in clear if _is_same_pace([cycle], cycles, stretch.settings)]
    return sorted([*cycles, *more], key=lambda cycle: cycle.silhouettes[0].time_s)


def _is_same_pace(some: Sequence[Cycle], others: Sequence[Cycle], settings: WalkSettings) -> bool:
    periods_s = [fmean(cycle.period_s for cycle in cycles) for cycles in (some, others)]
    return max(periods_s) <= settings.max_pace_ratio * min(periods_s)


def _cycles_of(verdicts: Iterable[list[Cycle] | Reason]) -> list[Cycle]:
    return [cycle for verdict in verdicts if not isinstance(verdict, Reason) for cycle in verdict]


def _is_worth_joining(stretch: Stretch, cycles_apart: Sequence[Cycle]) -> bool:
    """Glimpses are not: an edge that cuts off the head at every step leaves the same phase each time."""
    is_mostly_seen = stretch.seen_s >= max(USUAL_PERIOD_S, stretch.settings.min_seen_share * stretch.duration_s)
    return is_mostly_seen and _frames(cycles_apart) < len(stretch.silhouettes)


def _judged(stretch: Stretch) -> list[Cycle] | Reason:
    if not travel.is_known(stretch.silhouettes):
        return _judged_by_legs(stretch)
    may_be_followed = stretch.settings.may_be_followed and stretch.duration_s >= stretch.settings.shortest_s
    if may_be_followed and footing.outpaces_boxes(stretch.silhouettes, np.array(stretch.canvases)):
        return _judged_by_legs(stretch)
    verdict = usable_cycles(stretch, stretch.settings)
    if verdict is Reason.NOT_WALKING and footing.outpaces_boxes(stretch.silhouettes, np.array(stretch.canvases)):
        return Reason.APERIODIC  # the camera follows them, and the bounce may be its own
    return verdict


def _judged_by_legs(stretch: Stretch) -> list[Cycle] | Reason:
    """Travel is what tells walking from swaying on the spot, so without it the legs must show more."""
    settings = stretch.settings
    cycles = usable_cycles(stretch.unanchored(), settings.without_travel())
    if cycles is Reason.RUNNING and not footing.speed_across(stretch.silhouettes, np.array(stretch.canvases)):
        return Reason.STANDING
    if isinstance(cycles, Reason):
        return cycles
    if cycles[0].sideways:
        return [cycle for cycle in cycles if cycle.facing] or Reason.STANDING
    is_clear = len(cycles) > 1 and fmean(cycle.quality for cycle in cycles) >= settings.unanchored_frontal_quality
    return cycles if is_clear else Reason.APERIODIC


def _frames(cycles: Sequence[Cycle]) -> int:
    return sum(len(cycle.silhouettes) for cycle in cycles)
