"""What the tracker looks at, and the usual kind: video, from which a network cuts people out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.runtime.networks import network
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import Background
from gaitwatch.vision.sampling import resample, resample_smoothly
from gaitwatch.vision.window import WINDOW_SIZE, Guess, Window


class Layers(NamedTuple):
    """A window's contents, each (ROWS, COLUMNS)."""

    window: Window
    person: Image
    others: Image
    picture: Image  # the planes of YUV; none for ready-made masks


class Scene(Protocol):
    presegmented: bool

    def show(self, frame: Frame) -> None: ...

    def is_shaking(self) -> bool: ...

    def motion(self, people: Image) -> Image:
        """A thumbnail mask of what moves. `people` is one of where tracked people last were."""

    def cut(self, guesses: Sequence[Guess]) -> list[Layers]:
        """The person at or near each guess."""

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

    def cut(self, guesses: Sequence[Guess]) -> list[Layers]:
        # Stage by stage, since the network's run pushes all other code and data out of the processor's cache.
        windows = [Window.around(guess) for guess in guesses]
        stacks = [self._stack(window) for window in windows]
        masks = [self._network.run(None, {"input": stack[None]})[0][0] for stack in stacks]
        return [
            Layers(window, both[0], both[1], stack[:3])
            for window, both, stack in zip(windows, masks, stacks, strict=True)
        ]

    def learn(self, motion: Image, people: Image) -> None:
        self.background.update(self._frame, motion, people)

    def _stack(self, window: Window) -> Image:
        """The network's input: YUV of the frame, then of the background."""
        to_frame = to_background = window.to_frame()
        if alignment := self.background.alignment:
            to_background = alignment.placement(self.background.scale) @ to_frame
        stack = np.array([*_yuv_in(self._frame.planes, to_frame), *_yuv_in(self.background.planes, to_background)])
        if alignment:
            stack[3] = alignment.exposed(stack[3])
            stack[3:] *= stack[1] > 0  # the frame's edge is the edge of both pictures
        return stack


def _yuv_in(planes: Sequence[Image], to_luma: Floats) -> list[Image]:
    luma, *chroma = planes
    to_chroma = to_luma / 2
    return [resample_smoothly(luma, to_luma, WINDOW_SIZE), *(resample(each, to_chroma, WINDOW_SIZE) for each in chroma)]
