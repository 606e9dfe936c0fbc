"""Chooses how a clip is analysed. The background model is tried first, since it costs far less."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from gaitwatch.gait import footing
from gaitwatch.gait.reasons import OTHER_GAITS, Reason
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.scene_kinds import NO_BACKGROUND
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import MAX_FRAME_GAP_S
from gaitwatch.vision.pose_detector import Clue, shows_someone

RESTART_WITHIN_S = 4.0  # if the camera moves later than this, the pipeline changes over as it does when live
SHORT_CLIP_S = 20.0  # the most that is analysed in both ways, to compare them
COMING_AND_GOING_S = 2.0  # lost around any walk, the more so with a shadow ahead
MIN_LOST_S = 0.6  # less holds no cycle
CLUES_AFTER_S = (0.5, 1.5)  # of motion in which nobody was found
MIN_GAIN = 1.25  # times the seconds of walking, for the second analysis to be preferred
# Better masks would change none of these.
CERTAIN_REASONS = (*OTHER_GAITS, Reason.CHOPPY, Reason.TINY, Reason.CUT)

Result = Walk | Skipped
Analysis = Callable[[Pipeline], Iterator[Result]]  # runs a pipeline over the clip, from its start


class Choice(NamedTuple):
    """The results to report, and how to make a pipeline that gives them again."""

    results: Iterator[Result]
    make_pipeline: Callable[[], Pipeline]


class CameraMoved(Exception):
    """Ends the first try early."""


class FirstTry(Pipeline):
    """The usual pipeline, which also notes what it may be missing."""

    def __init__(self) -> None:
        super().__init__()
        self.clues: list[Clue] = []
        self.overlooked_s = 0.0  # for how long something of a person's size moved, and nobody was found in it
        self.start_s = math.inf
        self.duration_s = 0.0

    def feed(self, frame: Frame) -> list[Result]:
        self.start_s = min(self.start_s, frame.time_s)
        elapsed_s = frame.time_s - self.start_s - self.duration_s
        self.duration_s += elapsed_s
        results = super().feed(frame)
        if self.moved_s == frame.time_s and self.duration_s < RESTART_WITHIN_S:
            raise CameraMoved
        if self.tracker and (motion := self.tracker.detector.overlooked) is not None:
            self.overlooked_s += min(elapsed_s, MAX_FRAME_GAP_S)  # the gate leaves out empty parts
            if len(self.clues) < sum(self.overlooked_s > after_s for after_s in CLUES_AFTER_S):
                self.clues.append(Clue(frame, motion, [each.box for each in self.outlines.values() if each]))
        return results


def choose(analyse: Analysis) -> Choice:
    """Calls `analyse` once or twice."""
    first = FirstTry()
    results = analyse(first)
    held: list[Result] = []
    try:
        for result in results:
            held.append(result)
            if first.duration_s > SHORT_CLIP_S:
                break
    except CameraMoved:
        return _restarted(analyse, first.moved_s)
    if first.duration_s > SHORT_CLIP_S:
        if _opens_with_spoiled_background(first, held):
            return _restarted(analyse, first.start_s)
        return Choice(chain(held, results), Pipeline)

    sound = [each for each in held if not (isinstance(each, Walk) and _was_followed(each))]
    camera_followed = _walked_s(sound) < _walked_s(held) / 2  # in a crowd, one walk may seem so by chance
    if camera_followed or _missed_walkers(first, held):
        without_background = partial(Pipeline, NO_BACKGROUND)
        second = list(analyse(without_background()))
        found_nobody = all(each.track is None for each in held)
        if found_nobody or _walked_s(second) > MIN_GAIN * _walked_s(sound):
            return Choice(iter(second), without_background)
    return Choice(iter(held), Pipeline)


def _restarted(analyse: Analysis, moved_s: float) -> Choice:
    """Starts with no background, and takes one up when it can."""
    make_pipeline = partial(Pipeline, moved_s=moved_s)
    return Choice(analyse(make_pipeline()), make_pipeline)


def _opens_with_spoiled_background(first: FirstTry, results: list[Result]) -> bool:
    """Whether someone has been moving in view since a long clip began, and has given no walk."""
    if _walked_s(results) or first.overlooked_s < SHORT_CLIP_S / 2:
        return False
    return any(shows_someone(clue) for clue in first.clues if clue.frame.time_s - first.start_s < RESTART_WITHIN_S)


def _was_followed(walk: Walk) -> bool:
    """By a camera whose motion a blank wall hid. The stride would then be too short."""
    canvases = np.concatenate([cycle.canvases for cycle in walk.cycles])
    return walk.cycles[0].sideways and footing.outpaces_boxes(walk.silhouettes, canvases)


def _missed_walkers(first: FirstTry, results: list[Result]) -> bool:
    """Whether most of people's time in view was lost."""
    walked_s = _walked_s(results)
    if not walked_s and _total_s(_other_gaits(results)) > _total_s(results) / 2:
        return False  # rougher masks could only take it for a walk
    enough_s = walked_s + COMING_AND_GOING_S if walked_s else MIN_LOST_S
    tracked = [each for each in results if isinstance(each, Skipped) and each.track is not None]
    lost_s = _total_s(each for each in tracked if each.reason not in CERTAIN_REASONS)
    if lost_s > enough_s:
        return True
    return lost_s + first.overlooked_s > enough_s and any(map(shows_someone, first.clues))


def _other_gaits(results: list[Result]) -> Iterator[Skipped]:
    return (each for each in results if isinstance(each, Skipped) and each.reason in OTHER_GAITS)


def _walked_s(results: list[Result]) -> float:
    return _total_s(each for each in results if isinstance(each, Walk))


def _total_s(results: Iterable[Result]) -> float:
    return sum(each.end_s - each.start_s for each in results)
