"""An unbroken run of usable outlines from one track, and where a stop or a turn ends it."""

from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS, normalise
from gaitwatch.vision.silhouette import Silhouette

RECENT_S = 0.8  # long enough to average out one step's sway and bounce
STILL_SPEED = 0.12  # heights per second
STILL_LEGS = 0.1  # the legs' change from frame to frame, over their area
TURN_SPEED = 0.25
TURN_COSINE = 0.2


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

    def _recent_index(self) -> int:
        since_s = self.silhouettes[-1].time_s - RECENT_S
        return bisect_left(self.silhouettes, since_s, key=lambda silhouette: silhouette.time_s)
