"""What the tracker looks at, and the usual kind: video, from which a network cuts people out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import Background
from gaitwatch.vision.sampling import resample, resample_smoothly
from gaitwatch.vision.window import COLUMNS, ROWS, WINDOW_SIZE, Guess, Window
from gaitwatch.weights import network


class Layers(NamedTuple):
    """A window's contents, each (ROWS, COLUMNS)."""

    window: Window
    person: Image
    others: Image
    picture: Sequence[Image]


class Scene(Protocol):
    presegmented: bool

    def show(self, frame: Frame) -> None: ...

    def is_shaking(self) -> bool: ...

    def motion(self, people: Image) -> Image:
        """A thumbnail mask of what moves. `people` is one of where tracked people last were."""

    def cut(self, guess: Guess) -> Layers:
        """The person at or near `guess`."""

    def learn(self, motion: Image, people: Image) -> None:
        """Finish the frame, now that everyone in it is known."""


class FilmedScene:
    presegmented = False

    def __init__(self, background: Background) -> None:
        self.background = background
        self._network = network("silhouette")

    def show(self, frame: Frame) -> None:
        self._frame = frame

    def is_shaking(self) -> bool:
        return self.background.is_unsteady(self._frame.time_s)

    def motion(self, people: Image) -> Image:
        return self.background.motion(self._frame, people)

    def cut(self, guess: Guess) -> Layers:
        window = Window.around(guess)
        to_frame = to_background = window.to_frame()
        if alignment := self.background.alignment:
            to_background = alignment.placement(self.background.scale) @ to_frame
        stack = np.empty((1, 6, ROWS, COLUMNS), np.uint8)
        for first, planes, to_source in ((0, self._frame.planes, to_frame), (3, self.background.planes, to_background)):
            stack[0, first] = resample_smoothly(planes[0], to_source, WINDOW_SIZE)
            stack[0, first + 1 : first + 3] = [resample(plane, to_source / 2, WINDOW_SIZE) for plane in planes[1:]]
        if alignment:
            stack[0, 3] = alignment.exposed(stack[0, 3])
            stack[0, 3:] *= stack[0, 1] > 0  # the frame's edge is the edge of both pictures
        person, others = self._network.run(None, {"input": stack})[0][0]
        return Layers(window, person, others, list(stack[0, :3]))

    def learn(self, motion: Image, people: Image) -> None:
        self.background.update(self._frame, motion, people)
