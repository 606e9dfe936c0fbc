"""Turns one track's outlines into walks as they arrive."""

from collections import Counter
from collections.abc import Iterator

from gaitwatch.gait.cycles import USUAL_PERIOD_S
from gaitwatch.gait.judging import usable_cycles
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.stretch import Stretch
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.vision.box import Box
from gaitwatch.vision.silhouette import Silhouette

MAX_WALK_S = 10.0  # bounds memory, and how long a decision can wait
MAX_GAP_S = 0.32  # without a usable outline
REVIEW_EVERY_S = 0.25
WORTH_REPORTING_S = 1.5  # everyone is cut off for a moment as they enter and leave
GLIMPSE_S = 0.25
IN_PLACE = 0.2  # heights across the picture


class WalkFinder:
    def __init__(self, track: int, frame_size: tuple[int, int], filmed: bool, provisional: bool) -> None:
        self._track, self._frame_size, self._provisional = track, frame_size, provisional
        self._stretch = Stretch(frame_size[0], filmed)
        self._time_s: float | None = None
        self._reviewed_s = self._unused_since_s = self._next_provisional_s = 0.0
        self._lost_ms: Counter[Reason] = Counter()  # since `_unused_since_s`
        self._first_box: Box | None = None
        self.has_reported, self._has_moved = False, not filmed

    @property
    def cycles_so_far(self) -> float:
        """A rough count for the walk in progress, for display."""
        return self._stretch.duration_s / USUAL_PERIOD_S

    def add(self, time_s: float, silhouette: Silhouette | None) -> Iterator[Walk | Skipped]:
        if self._time_s is None:
            self._time_s = self._unused_since_s = time_s
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        stretch = self._stretch
        if stretch.silhouettes and time_s - stretch.silhouettes[-1].time_s > MAX_GAP_S + min(elapsed_s, 0.15) / 2:
            yield from self._finish(len(stretch.silhouettes))
        if silhouette:
            first = self._first_box = self._first_box or silhouette.box
            self._has_moved |= abs(silhouette.box.centre_x - first.centre_x) > IN_PLACE * max(first.h, silhouette.box.h)
        if silhouette is None or silhouette.flaw:
            self._lose(Reason(silhouette.flaw) if silhouette and silhouette.flaw else Reason.HIDDEN, elapsed_s)
        else:
            stretch.append(silhouette)
            if time_s - self._reviewed_s >= REVIEW_EVERY_S:
                self._reviewed_s = time_s
                yield from self._review(time_s)
        if not stretch.silhouettes and time_s - self._unused_since_s > MAX_WALK_S:
            yield from self._report_unused(time_s, WORTH_REPORTING_S)

    def close(self) -> Iterator[Walk | Skipped]:
        yield from self._finish(len(self._stretch.silhouettes))
        yield from self._report_unused(self._time_s or 0.0, WORTH_REPORTING_S if self.has_reported else GLIMPSE_S)

    def _review(self, time_s: float) -> Iterator[Walk | Skipped]:
        stretch = self._stretch
        if (stop := stretch.stop_index()) is not None:
            yield from self._finish(stop)
            self._lose(Reason.STANDING, stretch.take(len(stretch.silhouettes)).duration_s)
        elif (turn := stretch.turn_index()) is not None:
            yield from self._finish(turn)
        elif stretch.duration_s >= MAX_WALK_S:
            yield from self._finish(len(stretch.silhouettes))
        elif self._provisional and time_s >= self._next_provisional_s:
            cycles = usable_cycles(stretch)
            if not isinstance(cycles, Reason):
                self._next_provisional_s = time_s + cycles[-1].period_s
                yield Walk(self._track, cycles, self._frame_size, final=False)

    def _finish(self, frames: int) -> Iterator[Walk | Skipped]:
        finished = self._stretch.take(frames)
        cycles = usable_cycles(finished)
        if isinstance(cycles, Reason):
            self._lose(cycles, finished.duration_s)
            return
        walk = Walk(self._track, cycles, self._frame_size)
        yield from self._report_unused(walk.start_s, WORTH_REPORTING_S)
        self._unused_since_s, self.has_reported = walk.end_s, True
        yield walk

    def _lose(self, reason: Reason, duration_s: float) -> None:
        # What a whole body did says more than the moments in which it came and went.
        weight = 3 if reason in (Reason.RUNNING, Reason.CHOPPY) else 1
        self._lost_ms[reason] += round(1000 * weight * duration_s)

    def _report_unused(self, until_s: float, at_least_s: float) -> Iterator[Skipped]:
        if self._lost_ms and until_s - self._unused_since_s >= at_least_s:
            self.has_reported = True
            reason = self._lost_ms.most_common(1)[0][0]
            # Someone who stays put is partly learned as background, and so keeps fading out.
            if reason is Reason.HIDDEN and not self._has_moved:
                reason = Reason.STANDING
            yield Skipped(self._unused_since_s, until_s, reason, self._track)
        self._lost_ms.clear()
        self._unused_since_s = until_s
