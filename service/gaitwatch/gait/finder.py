"""Turns one track's outlines into walks as they arrive."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gaitwatch.gait.bridging import cycles_in
from gaitwatch.gait.cycles import USUAL_PERIOD_S
from gaitwatch.gait.judging import speed_fault_in
from gaitwatch.gait.proportions import is_bulky
from gaitwatch.gait.reasons import OTHER_GAITS, Fault, Reason
from gaitwatch.gait.settings import DEFAULT_WALK_SETTINGS, WalkSettings
from gaitwatch.gait.stretch import Stretch
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.vision.box import Box
from gaitwatch.vision.silhouette import Silhouette

OF_WHOLE_BODY = (*OTHER_GAITS, Reason.CHOPPY)


class Loss(NamedTuple):
    """Time that gave no cycles, and why."""

    end_s: float
    reason: Reason
    weight_ms: int


class WalkFinder:
    """Splits one track at long gaps, stops and turns, and reports each part as a walk or with the reason why not.

    With `provisional`, it also reports the walk in progress, once a cycle.
    """

    def __init__(
        self,
        track: int,
        frame_size: tuple[int, int],
        settings: WalkSettings = DEFAULT_WALK_SETTINGS,
        provisional: bool = False,
    ) -> None:
        self.has_reported = False
        self._track = track
        self._frame_size = frame_size
        self._settings = settings
        self._provisional = provisional
        self._stretch = Stretch(frame_size[0], settings)
        self._time_s: float | None = None
        self._reviewed_s = 0.0
        self._next_provisional_s = 0.0
        self._skipped_since_s = 0.0
        self._losses: list[Loss] = []  # since then
        self._first_box: Box | None = None
        self._has_moved = False
        self._seen_s = 0.0
        self._bulky_s = 0.0
        self._speed_fault: Fault | None = None

    @property
    def cycles_so_far(self) -> float:
        """A rough count for the walk in progress, for display."""
        return self._stretch.duration_s / USUAL_PERIOD_S

    def add(self, time_s: float, silhouette: Silhouette | None) -> Iterator[Walk | Skipped]:
        """`silhouette` is None while the person is hidden."""
        if self._time_s is None:
            self._time_s = self._skipped_since_s = time_s
        elapsed_s = time_s - self._time_s
        self._time_s = time_s
        if self._stretch.silhouettes and time_s - self._stretch.silhouettes[-1].time_s > self._settings.max_bridge_s:
            yield from self._finish(self._stretch.take_all())
        if silhouette:
            self._note_movement(silhouette.box)
            self._seen_s += elapsed_s
            self._bulky_s += elapsed_s * is_bulky(silhouette)

        if silhouette is None:
            self._skip(Reason.HIDDEN, elapsed_s, time_s)
        elif silhouette.flaw:
            self._skip(Reason(silhouette.flaw), elapsed_s, time_s)
        else:
            self._stretch.append(silhouette)
            if time_s - self._reviewed_s >= self._settings.review_every_s:
                self._reviewed_s = time_s
                yield from self._review(time_s)
        if not self._stretch.silhouettes and time_s - self._skipped_since_s > self._settings.max_walk_s:
            yield from self._report_skipped(time_s, self._settings.min_skipped_s)

    def close(self) -> Iterator[Walk | Skipped]:
        """Call when the track has ended."""
        yield from self._finish(self._stretch.take_all())
        at_least_s = self._settings.min_skipped_s if self.has_reported else self._settings.min_track_s
        yield from self._report_skipped(self._time_s or 0.0, at_least_s)

    def _note_movement(self, box: Box) -> None:
        if self._first_box is None:
            self._first_box = box
        first = self._first_box
        if math.dist((box.centre_x, box.y), (first.centre_x, first.y)) >= self._settings.in_place * max(first.h, box.h):
            self._has_moved = True

    def _review(self, time_s: float) -> Iterator[Walk | Skipped]:
        stretch = self._stretch
        if (stop := stretch.stop_index()) is not None:
            yield from self._finish(stretch.take(stop))
            self._skip(Reason.STANDING, stretch.take_all().duration_s, time_s)
        elif (turn := stretch.turn_index()) is not None:
            yield from self._finish(stretch.take(turn))
        elif stretch.duration_s >= self._settings.max_walk_s:
            yield from self._finish(stretch.take_all())
        elif self._provisional and time_s >= self._next_provisional_s:
            cycles = cycles_in(stretch)
            if not isinstance(cycles, Reason):
                self._next_provisional_s = time_s + cycles[-1].period_s
                yield Walk(self._track, cycles, self._frame_size, final=False)

    def _finish(self, stretch: Stretch) -> Iterator[Walk | Skipped]:
        cycles = cycles_in(stretch)
        if isinstance(cycles, Reason):
            if stretch.silhouettes:
                self._skip(cycles, stretch.seen_s, stretch.silhouettes[-1].time_s)
            if cycles is Reason.WRONG_SPEED:
                self._speed_fault = speed_fault_in(stretch) or self._speed_fault
            return
        walk = Walk(self._track, cycles, self._frame_size)
        yield from self._report_skipped(walk.start_s, self._settings.min_skipped_s)
        self._forget_losses(walk.end_s)  # those were bridged
        self.has_reported = True
        yield walk

    def _skip(self, reason: Reason, duration_s: float, end_s: float) -> None:
        weight = self._settings.whole_body_weight if reason in OF_WHOLE_BODY else 1
        self._losses.append(Loss(end_s, reason, round(1000 * weight * duration_s)))

    def _is_a_person(self) -> bool:
        """Vehicles and flickers are tracked too, and advice on filming them would be false."""
        return self._seen_s >= self._settings.min_track_s and 2 * self._bulky_s <= self._seen_s

    def _report_skipped(self, until_s: float, at_least_s: float) -> Iterator[Skipped]:
        weights_ms: Counter[Reason] = Counter()
        for loss in self._losses:
            if loss.end_s <= until_s:
                weights_ms[loss.reason] += loss.weight_ms
        if weights_ms and until_s - self._skipped_since_s >= at_least_s and self._is_a_person():
            self.has_reported = True
            reason = weights_ms.most_common(1)[0][0]
            if reason is Reason.HIDDEN and not self._has_moved:
                reason = Reason.STANDING
            fault = self._speed_fault if reason is Reason.WRONG_SPEED else None
            yield Skipped(self._skipped_since_s, until_s, reason, self._track, fault)
        self._forget_losses(until_s)

    def _forget_losses(self, until_s: float) -> None:
        self._losses = [loss for loss in self._losses if loss.end_s > until_s]
        self._skipped_since_s = until_s
