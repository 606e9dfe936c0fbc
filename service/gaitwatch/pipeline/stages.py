"""Steps that add to a walk from the frames in which it was seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from gaitwatch.gait.walk import Walk
from gaitwatch.vision.scene import Scene
from gaitwatch.vision.track import Track


class WalkStage(Protocol):
    """Frames are gone by the time that a walk is known, so a stage keeps what it needs of each track."""

    def observe(self, scene: Scene, tracks: Sequence[Track]) -> None:
        """Called for each analysed frame that has someone in it, while the scene still shows it."""

    def apply(self, walk: Walk) -> Walk:
        """Called for each walk, final or not, before it is reported."""

    def forget(self, track: int) -> None:
        """Called after a track's last walk."""


class ClothesColours:
    """Gives each walk the latest colours of its track."""

    def __init__(self) -> None:
        self._colours: dict[int, tuple[float, ...]] = {}

    def observe(self, scene: Scene, tracks: Sequence[Track]) -> None:
        for track in tracks:
            if track.colours is not None:
                self._colours[track.number] = tuple(track.colours.tolist())

    def apply(self, walk: Walk) -> Walk:
        return replace(walk, colours=self._colours.get(walk.track, ()))

    def forget(self, track: int) -> None:
        self._colours.pop(track, None)
