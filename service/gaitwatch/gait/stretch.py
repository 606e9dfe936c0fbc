"""An unbroken run of usable outlines from one track, and the cycles in it."""

from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import median_filter

from gaitwatch.arrays import Flags, Image
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS, normalise
from gaitwatch.gait.cycles import MIN_FRAMES, MIN_QUALITY, PERIODS_S, Rhythm, cycle_quality, find_rhythm, split_cycles
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.walk import Cycle
from gaitwatch.vision.silhouette import Silhouette

SHORTEST_S = 0.6
RECENT_S = 0.8  # long enough to average out one step's sway and bounce
STILL_SPEED = 0.12  # heights per second
STILL_LEGS = 0.1  # the legs' change from frame to frame, over their area
MAX_WAVERING = 0.2
LONE_FRONTAL_QUALITY = 0.6  # one cycle of a faint signal can fit a sinusoid by chance
TURN_SPEED = 0.25
TURN_COSINE = 0.2
HEIGHT_OUTLIER = 0.09  # from the neighbouring frames': a head or feet were lost
SIDE_MARGIN = 0.1  # heights
AMPLE_S = 1.4
PARTIAL_TRUNK = 0.8  # of the usual area
EMERGING_S = 0.2  # the trailing leg stays hidden this much longer than the trunk
HEIGHT_WAVER = 0.058  # about its trend within a cycle; more means that someone else is in the outline
# Walkers switch to a run near 140 steps a minute and 1.3 heights a second.
RUNNING_PERIOD_S, RUNNING_SPEED = 0.76, 0.6
BRISK_PERIOD_S, BRISK_SPEED = 0.95, 1.36


@dataclass
class Stretch:
    frame_width: int
    filmed: bool  # ready-made masks may be centred on the walker, and are rougher
    silhouettes: list[Silhouette] = field(default_factory=list)
    canvases: list[Image] = field(default_factory=list)

    @property
    def duration_s(self) -> float:
        return self.silhouettes[-1].time_s - self.silhouettes[0].time_s if self.silhouettes else 0.0

    def append(self, silhouette: Silhouette) -> None:
        self.silhouettes.append(silhouette)
        self.canvases.append(normalise(silhouette.mask))

    def take(self, count: int) -> "Stretch":
        """Remove and return the first `count` frames."""
        head = Stretch(self.frame_width, self.filmed, self.silhouettes[:count], self.canvases[:count])
        del self.silhouettes[:count], self.canvases[:count]
        return head

    def stop_index(self) -> int | None:
        """Where the person stopped, if they have lately stood still."""
        recent = self._recent_index()
        if self.duration_s < RECENT_S or np.linalg.norm(travel.velocity(self.silhouettes[recent:])) > STILL_SPEED:
            return None
        legs = np.array(self.canvases[recent:], np.float32)[:, ROWS * 3 // 4 :]
        return recent if np.abs(legs - legs.mean(axis=0)).mean() < STILL_LEGS * legs.mean() else None

    def turn_index(self) -> int | None:
        """Where the person turned, if they are lately heading another way."""
        if self.duration_s < 1.75 * RECENT_S:
            return None
        recent = self._recent_index()
        before, now = (travel.velocity(self.silhouettes[: recent + 1]), travel.velocity(self.silhouettes[recent:]))
        speeds = np.linalg.norm([before, now], axis=1)
        if speeds.min() < TURN_SPEED or before @ now > TURN_COSINE * speeds.prod():
            return None
        return int((travel.path(self.silhouettes) @ (before / speeds[0] - now / speeds[1])).argmax()) + 1

    def cycles(self) -> list[Cycle] | Reason:
        """The usable cycles, or why there is none."""
        if self.duration_s < SHORTEST_S:
            return Reason.TOO_SHORT
        if np.median(np.diff(travel.times(self.silhouettes))) > 1 / MIN_FRAMES:
            return Reason.CHOPPY
        steady = self._sound_frames()
        silhouettes = [silhouette for silhouette, keep in zip(self.silhouettes, steady, strict=True) if keep]
        if len(silhouettes) < MIN_FRAMES:
            return Reason.TOO_SHORT if self.duration_s < AMPLE_S else Reason.STANDING
        times_s, canvases = travel.times(silhouettes), np.array(self.canvases)[steady]
        velocity = travel.velocity(silhouettes)
        if self.filmed and (np.linalg.norm(velocity) < STILL_SPEED or travel.wavering(silhouettes) > MAX_WAVERING):
            return Reason.STANDING
        rhythm = find_rhythm(times_s, canvases, abs(velocity[0]))
        if _is_running(rhythm, abs(velocity[0])):
            return Reason.RUNNING if not self.filmed or np.linalg.norm(velocity) > RUNNING_SPEED else Reason.APERIODIC
        if rhythm.period_s == PERIODS_S[-1]:
            return Reason.APERIODIC  # the fit ran into its limit: a slow change of pose, and no steps
        found = split_cycles(times_s, canvases, rhythm)
        cycles = [
            Cycle(silhouettes[frames], own.period_s, own.sideways, cycle_quality(times_s[frames], own))
            for frames, own in found
        ]
        needed = MIN_QUALITY if rhythm.sideways or len(cycles) > 1 else LONE_FRONTAL_QUALITY
        usable = [cycle for cycle in cycles if cycle.quality >= needed and (not self.filmed or _is_one_height(cycle))]
        if usable and 3 * len(usable) >= len(cycles):
            return usable
        return Reason.APERIODIC if found else Reason.TOO_SHORT

    def _sound_frames(self) -> Flags:
        """Leaves out wrong heights, pauses at the ends and, if enough remains, what grazes an edge or a wall."""
        left, _, widths, heights = np.array([silhouette.box for silhouette in self.silhouettes]).T
        rate = len(heights) / self.duration_s
        usual = median_filter(heights, int(rate * RECENT_S) | 1, mode="mirror")
        sound = np.abs(heights / usual - 1) < HEIGHT_OUTLIER
        if self.filmed:
            sound &= travel.under_way(self.silhouettes)
        clear = sound & (np.minimum(left, self.frame_width - left - widths) > SIDE_MARGIN * heights)
        if self.filmed:
            clear &= ~self._emerging(round(rate * EMERGING_S))
        return np.asarray(clear if clear.sum() / rate >= AMPLE_S else sound)

    def _emerging(self, frames: int) -> Flags:
        """The first or last frames, if they show someone coming from behind a wall or going behind it."""
        trunks = np.array(self.canvases)[:, : ROWS // 2].sum(axis=(1, 2))
        partial, emerging = trunks < PARTIAL_TRUNK * np.median(trunks), np.zeros(len(trunks), bool)
        for order in (slice(None), slice(None, None, -1)):
            if len(hidden := np.flatnonzero(partial[order][: 2 * frames])):
                emerging[order][: hidden[-1] + 1 + frames] = True
        return emerging

    def _recent_index(self) -> int:
        since_s = self.silhouettes[-1].time_s - RECENT_S
        return bisect_left(self.silhouettes, since_s, key=lambda silhouette: silhouette.time_s)


def _is_one_height(cycle: Cycle) -> bool:
    heights = np.log([silhouette.box.h for silhouette in cycle.silhouettes])
    trend = np.polynomial.Polynomial.fit(times_s := travel.times(cycle.silhouettes), heights, 1)
    return bool(np.std(heights - trend(times_s)) < HEIGHT_WAVER)


def _is_running(rhythm: Rhythm, speed_across: float) -> bool:
    quick = rhythm.fit >= MIN_QUALITY and rhythm.period_s < RUNNING_PERIOD_S
    return quick or (speed_across > BRISK_SPEED and rhythm.period_s < BRISK_PERIOD_S)
