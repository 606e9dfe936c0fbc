"""A run of usable outlines from one track, and where a stop or a turn ends it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS, normalise
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.vision.silhouette import Silhouette

SHIN_ROWS = slice(ROWS * 3 // 4, ROWS)


@dataclass
class Stretch:
    """Consecutive outlines that may become a walk, each also on its canvas."""

    frame_width: int
    settings: WalkSettings
    silhouettes: list[Silhouette] = field(default_factory=list)
    canvases: list[Image] = field(default_factory=list)

    @property
    def duration_s(self) -> float:
        return self.silhouettes[-1].time_s - self.silhouettes[0].time_s if self.silhouettes else 0.0

    @property
    def seen_s(self) -> float:
        """The duration without the gaps."""
        return sum(part.duration_s for part in self.unbroken_parts())

    def append(self, silhouette: Silhouette) -> None:
        self.silhouettes.append(silhouette)
        self.canvases.append(normalise(silhouette.mask))

    def take(self, count: int) -> "Stretch":
        """Remove and return the first `count` frames."""
        head = Stretch(self.frame_width, self.settings, self.silhouettes[:count], self.canvases[:count])
        del self.silhouettes[:count], self.canvases[:count]
        return head

    def take_all(self) -> "Stretch":
        return self.take(len(self.silhouettes))

    def unbroken_parts(self) -> list["Stretch"]:
        if len(self.silhouettes) < 2:
            return [self]
        intervals_s = np.diff(travel.times(self.silhouettes))
        slack_s = min(float(np.median(intervals_s)) / 2, self.settings.max_gap_slack_s)
        resumed = np.flatnonzero(intervals_s > self.settings.max_gap_s + slack_s) + 1
        return [self._part(start, end) for start, end in pairwise([0, *resumed, len(self.silhouettes)])]

    def outside(self, spans_s: Sequence[tuple[float, float]]) -> list["Stretch"]:
        """The parts before, between and after these spans of time, which are in order. Some may be empty."""
        times_s = [each.time_s for each in self.silhouettes]
        starts = [0, *(bisect_right(times_s, end_s) for _, end_s in spans_s)]
        ends = [*(bisect_left(times_s, start_s) for start_s, _ in spans_s), len(times_s)]
        return list(map(self._part, starts, ends))

    def unanchored(self) -> "Stretch":
        return replace(self, silhouettes=[replace(each, anchored=False) for each in self.silhouettes])

    def stop_index(self) -> int | None:
        """Where the person stopped, if they have lately stood still."""
        if self.duration_s < self.settings.recent_s or self._has_just_resumed():
            return None
        recent = self._recent_index()
        if np.linalg.norm(travel.velocity(self.silhouettes[recent:])) > self.settings.still_speed:
            return None
        legs = np.array(self.canvases[recent:], np.float32)[:, SHIN_ROWS]
        change = np.abs(legs - legs.mean(axis=0)).mean()
        return recent if change < self.settings.still_legs * legs.mean() else None

    def turn_index(self) -> int | None:
        """Where the person turned, if they are lately heading another way."""
        if self.duration_s < self.settings.turn_after_s or self._has_just_resumed():
            return None
        recent = self._recent_index()
        before = travel.velocity(self.silhouettes[: recent + 1])
        now = travel.velocity(self.silhouettes[recent:])
        speeds = np.linalg.norm([before, now], axis=1)
        if speeds.min() < self.settings.turn_speed or before @ now > self.settings.turn_cosine * speeds.prod():
            return None
        # The corner is the point that lies farthest along the old heading and against the new one.
        outwards = before / speeds[0] - now / speeds[1]
        corner = int((travel.path(self.silhouettes) @ outwards).argmax()) + 1
        # The size of a faint, distant walker jitters, and they seem to come and go.
        return None if travel.wavering(self.silhouettes[:corner]) > self.settings.max_wavering else corner

    def _part(self, start: int, end: int) -> "Stretch":
        return replace(self, silhouettes=self.silhouettes[start:end], canvases=self.canvases[start:end])

    def _has_just_resumed(self) -> bool:
        """After a gap, the few recent frames say nothing yet of speed or heading."""
        seen_s = self.silhouettes[-1].time_s - self.silhouettes[self._recent_index()].time_s
        return seen_s < self.settings.recent_s - self.settings.max_gap_s

    def _recent_index(self) -> int:
        since_s = self.silhouettes[-1].time_s - self.settings.recent_s
        return bisect_left(self.silhouettes, since_s, key=lambda silhouette: silhouette.time_s)
