"""One person followed across frames."""

from dataclasses import replace

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.vision.sighting import Sighting
from gaitwatch.vision.silhouette import Flaw
from gaitwatch.vision.window import Guess

VELOCITY_SMOOTHING_S = 0.25
# The window shrinks slowly: once a pale head or shirt is outside it, the network cannot find it again.
SHRINKING_S = 1.0
PROBATION_S = 0.3
STATURE_SMOOTHING_S = 0.4
COLOUR_SMOOTHING = 0.2
COLOUR_EVERY_S = 0.25
MAX_SPEED = 3.0  # heights per second
STEP_AWAY = 0.3  # heights from where a person last stood before they count as having moved


class Track:
    def __init__(self, number: int, sighting: Sighting) -> None:
        self.number = number
        self.sighting: Sighting | None = sighting  # in the present frame
        self.last = sighting
        self._stood, guess = sighting.place, sighting.layers.window.guess
        self.place = guess.holding(sighting.place, guess.height)
        self.born_s = self.seen_s = self.moved_s = sighting.silhouette.time_s
        self.colours: Floats | None = None
        self.crossed: dict[int, Floats | None] = {}  # the colours of those it has merged with, by number
        self.stature = sighting.place.height  # over the frames in which it was alone
        self._velocity = [0.0, 0.0]  # plain floats: NumPy takes ten times as long over two numbers
        self._coloured_s = -np.inf

    @property
    def is_proven(self) -> bool:
        return self.seen_s - self.born_s > PROBATION_S

    def predict(self, time_s: float) -> Guess:
        (x, y, height), (across, down), elapsed_s = self.place, self._velocity, time_s - self.seen_s
        return Guess(x + across * elapsed_s, y + down * elapsed_s, height)

    def confirm(self, sighting: Sighting) -> None:
        time_s, place = sighting.silhouette.time_s, sighting.place
        elapsed_s, expected = time_s - self.seen_s, self.predict(time_s)
        if elapsed_s > 0:
            limit = MAX_SPEED * place.height
            # Someone else's outline pulls at a merged one, so its pace is trusted less.
            inertia_s = VELOCITY_SMOOTHING_S * (4 if sighting.silhouette.flaw is Flaw.MERGED else 1)
            inertia_s = min(inertia_s, self.seen_s - self.born_s + elapsed_s)
            for axis, usual in enumerate(self._velocity):
                speed = min(max((place[axis] - self.last.place[axis]) / elapsed_s, -limit), limit)
                self._velocity[axis] += (speed - usual) * elapsed_s / (elapsed_s + inertia_s)
        share = 1.0 if sighting.silhouette.flaw is Flaw.CUT else elapsed_s / (elapsed_s + SHRINKING_S)
        self.place = expected.holding(place, expected.height + share * (place.height - expected.height))
        inertia_s = STATURE_SMOOTHING_S * (8 if sighting.silhouette.flaw is Flaw.MERGED else 1) * self.is_proven
        self.stature += (place.height - self.stature) * elapsed_s / (elapsed_s + inertia_s + 1e-9)
        self.seen_s, self.last = time_s, sighting
        across, down, growth = (abs(now - then) for now, then in zip(place, self._stood, strict=True))
        if max(across, down, 3 * growth) > STEP_AWAY * place.height:
            self._stood, self.moved_s = place, time_s

    def mark_merged(self, other: "Track") -> None:
        self.crossed.setdefault(other.number, other.colours)
        if self.sighting:
            self.sighting = replace(self.sighting, silhouette=replace(self.sighting.silhouette, flaw=Flaw.MERGED))

    def remember_colours(self, sighting: Sighting) -> None:
        if self.seen_s - self._coloured_s >= COLOUR_EVERY_S:
            self._coloured_s, colours = self.seen_s, sighting.colours()
            self.colours = (
                colours if self.colours is None else self.colours + COLOUR_SMOOTHING * (colours - self.colours)
            )

    def is_surely_itself(self, sighting: Sighting) -> bool:
        """After a crossing: do the clothes look far more like this track's than like any it met?"""
        if self.colours is None or not len(self.colours):
            return False
        colours = sighting.colours()
        own = np.linalg.norm(colours - self.colours)
        return all(
            theirs is not None and 2 * own < np.linalg.norm(colours - theirs) for theirs in self.crossed.values()
        )
