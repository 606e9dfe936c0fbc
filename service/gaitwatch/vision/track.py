"""One person followed across frames."""

from dataclasses import replace

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.vision.detection import Detection
from gaitwatch.vision.settings import TrackerSettings
from gaitwatch.vision.silhouette import Flaw
from gaitwatch.vision.window import Position


class Track:
    """A person's position, velocity and colours, smoothed over their detections."""

    def __init__(self, number: int, detection: Detection, settings: TrackerSettings) -> None:
        self.number = number
        self.detection: Detection | None = detection  # in the present frame
        self.last = detection
        framed = detection.segmentation.window.position
        self.position = framed.holding(detection.position, framed.height)
        self.started_s = self.seen_s = self.watched_s = self._moved_s = detection.silhouette.time_s
        self.is_watched = True  # not in an ignored zone
        self.colours: Floats | None = None
        self.crossed: dict[int, Floats | None] = {}  # the colours of those it has merged with, by number
        self.was_hidden = False  # since its colours were last checked
        self._settings = settings
        self._moved_to = detection.position
        self._velocity = [0.0, 0.0]  # plain floats: NumPy takes ten times as long over two numbers
        self._coloured_s = -np.inf

    @property
    def age_s(self) -> float:
        return self.seen_s - self.started_s

    @property
    def is_confirmed(self) -> bool:
        """Whether its probation is over."""
        return self.age_s > self._settings.probation_s

    @property
    def is_at_edge(self) -> bool:
        return self.last.silhouette.flaw is Flaw.CUT

    def is_lost(self, now_s: float) -> bool:
        unseen_s = now_s - self.seen_s
        if self.detection is None and self.is_at_edge:
            return unseen_s > 0
        if self.detection is None and not self.is_confirmed:
            return unseen_s > self._settings.lost_after_s
        return unseen_s > self._settings.max_hidden_s

    def is_stationary(self, now_s: float) -> bool:
        has_moved = self._moved_s > self.started_s
        return now_s - self._moved_s > (self._settings.max_still_s if has_moved else self._settings.max_never_moved_s)

    def predict(self, time_s: float) -> Position:
        x, y, height = self.position
        across, down = self._velocity
        elapsed_s = time_s - self.seen_s
        return Position(x + across * elapsed_s, y + down * elapsed_s, height)

    def update(self, detection: Detection) -> None:
        time_s = detection.silhouette.time_s
        elapsed_s = time_s - self.seen_s
        self.was_hidden |= elapsed_s > self._settings.unchecked_gap_s
        self._update_position(detection, elapsed_s)
        self._update_velocity(detection, elapsed_s)
        self._note_movement(detection.position, time_s)
        self.seen_s = time_s
        self.last = detection

    def mark_merged(self, other: "Track") -> None:
        self.crossed.setdefault(other.number, other.colours)
        if self.detection:
            self.detection = replace(self.detection, silhouette=replace(self.detection.silhouette, flaw=Flaw.MERGED))

    def update_colours(self, detection: Detection) -> None:
        if self.seen_s - self._coloured_s < self._settings.colour_every_s:
            return
        self._coloured_s = self.seen_s
        colours = detection.colours()
        if self.colours is None:
            self.colours = colours
        else:
            self.colours = self.colours + self._settings.colour_smoothing * (colours - self.colours)

    def is_surely_itself(self, detection: Detection) -> bool:
        """After a crossing or a gap: do the clothes look like this track's, and far less like any it met?"""
        if self.colours is None or not len(self.colours):
            return not self.crossed
        colours = detection.colours()
        change = float(np.linalg.norm(colours - self.colours))
        min_distance = self._settings.colour_margin * change
        return change < self._settings.max_colour_change and all(
            theirs is not None and np.linalg.norm(colours - theirs) > min_distance for theirs in self.crossed.values()
        )

    def _update_position(self, detection: Detection, elapsed_s: float) -> None:
        found = detection.position
        predicted = self.predict(detection.silhouette.time_s)
        weight = 1.0 if detection.silhouette.flaw is Flaw.CUT else elapsed_s / (elapsed_s + self._settings.shrinking_s)
        self.position = predicted.holding(found, predicted.height + weight * (found.height - predicted.height))

    def _update_velocity(self, detection: Detection, elapsed_s: float) -> None:
        if elapsed_s <= 0:
            return
        found = detection.position
        limit = self._settings.max_speed * found.height
        smoothing_s = self._settings.velocity_smoothing_s
        if detection.silhouette.flaw is Flaw.MERGED:
            smoothing_s *= self._settings.merged_inertia
        smoothing_s = min(smoothing_s, self.age_s + elapsed_s)  # a young track has little past to go by
        for axis, usual in enumerate(self._velocity):
            speed = (found[axis] - self.last.position[axis]) / elapsed_s
            speed = min(max(speed, -limit), limit)
            self._velocity[axis] += (speed - usual) * elapsed_s / (elapsed_s + smoothing_s)

    def _note_movement(self, position: Position, time_s: float) -> None:
        across, down, growth = (abs(now - then) for now, then in zip(position, self._moved_to, strict=True))
        if max(across, down, self._settings.growth_as_move * growth) > self._settings.min_move * position.height:
            self._moved_to = position
            self._moved_s = time_s
