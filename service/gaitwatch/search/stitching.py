"""Joins the parts of a recording, so that a walk in their overlap is found once and keeps its track."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from gaitwatch.search.parts import OVERLAP_S, Analysis, FoundWalk, Part, Problem
from gaitwatch.vision.box import Box

SAME_PLACE_OVERLAP = 0.4  # of two boxes at one moment. People who overlap this much give no walk
MIN_SHARED_S = 0.5  # less is where one walk ends and the next begins


def stitch(parts: Sequence[tuple[Part, Analysis]]) -> Analysis:
    """Of a recording's parts in order. The first part's tracks keep their numbers."""
    (_, whole), *rest = parts
    for part, later in rest:
        whole = _joined(whole, later, part.start_s)
    by_time = attrgetter("start_s")
    return Analysis(sorted(whole.walks, key=by_time), sorted(whole.skipped, key=by_time), _merged(whole.problems))


def _joined(earlier: Analysis, later: Analysis, seam_s: float) -> Analysis:
    before = [walk for walk in earlier.walks if walk.end_s <= seam_s]
    shared = [walk for walk in earlier.walks if walk.end_s > seam_s]
    tracks = [walk.track for walk in earlier.walks] + [each.track or 0 for each in earlier.skipped]
    offset = max(tracks, default=0)
    linked = {new.track: old.track for old in shared for new in later.walks if _coincide(old, new)}

    def number(track: int) -> int:
        return linked.get(track, offset + track)

    renumbered = [replace(walk, track=number(walk.track)) for walk in later.walks]
    # Each part calls a walk that its own edge cuts too short, so each is believed up to the middle of the overlap.
    middle_s = seam_s + OVERLAP_S / 2
    skipped = [each for each in earlier.skipped if each.start_s < middle_s]
    skipped += [replace(each, track=number(each.track or 0)) for each in later.skipped if each.end_s >= middle_s]
    return Analysis(before + _without_repeats(shared + renumbered), skipped, earlier.problems + later.problems)


def _without_repeats(walks: Sequence[FoundWalk]) -> list[FoundWalk]:
    """The longest version of each. Two parts cut a long walk at different moments, and no step may count twice."""
    kept: list[FoundWalk] = []
    for walk in sorted(walks, key=lambda walk: walk.start_s - walk.end_s):
        if not any(_coincide(walk, other) for other in kept):
            kept.append(walk)
    return kept


def _coincide(one: FoundWalk, other: FoundWalk) -> bool:
    """Whether the two are in the same place for as long as both last."""
    start_s = max(one.start_s, other.start_s)
    end_s = min(one.end_s, other.end_s)
    if end_s - start_s < MIN_SHARED_S:
        return False
    overlaps = (_box_at(one, at_s).overlap(_box_at(other, at_s)) for at_s in (start_s, (start_s + end_s) / 2, end_s))
    return min(overlaps) >= SAME_PLACE_OVERLAP


def _box_at(walk: FoundWalk, time_s: float) -> Box:
    times_s, boxes = zip(*walk.boxes, strict=True)
    return Box(*(float(np.interp(time_s, times_s, side)) for side in zip(*boxes, strict=True)))


def _merged(problems: Sequence[Problem]) -> list[Problem]:
    """A fault that runs through several parts is one problem."""
    merged: list[Problem] = []
    for problem in problems:
        last = merged[-1] if merged else None
        if last and last.message == problem.message and (last.end_s is None or last.end_s >= problem.start_s):
            merged[-1] = replace(last, end_s=problem.end_s)
        else:
            merged.append(problem)
    return merged
