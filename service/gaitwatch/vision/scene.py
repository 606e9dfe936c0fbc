"""What people are detected in, and the usual kind: video from a fixed camera."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import Background
from gaitwatch.vision.motion_alarm import MotionAlarm
from gaitwatch.vision.sampling import resample, resample_smoothly
from gaitwatch.vision.segmenter import Segmenter
from gaitwatch.vision.window import Position, Window


class Segmentation(NamedTuple):
    """A window and its contents, each (ROWS, COLUMNS)."""

    window: Window
    person: Image
    others: Image
    picture: Image  # the planes of YUV; none for ready-made masks


class Scene(Protocol):
    """One view over time. It knows where something moves, and gives the mask of whoever stands at a position."""

    def show(self, frame: Frame) -> None:
        """Makes this the frame that the other methods speak of."""

    def is_shaking(self) -> bool:
        """Whether `motion` and `learn` are needed in every frame, to keep up with the camera."""

    def camera_moves(self) -> bool:
        """Whether the view has been seen to move within the last second."""

    def camera_is_still(self) -> bool:
        """Whether a place in the picture can be taken for a place in the world. Before a blank wall, neither holds."""

    def motion(self, people: Image) -> Image:
        """A thumbnail mask of what moves. `people` is one of where tracked people last were."""

    def segment(self, positions: Sequence[Position]) -> list[Segmentation]:
        """The person at or near each position."""

    def crop(self, window: Window) -> Image:
        """A copy of the window's planes, at the window's size, as a `Segmenter` takes them."""

    def learn(self, motion: Image, people: Image) -> None:
        """Finishes the frame, now that everyone in it is known."""


class FixedCameraScene:
    """Video with a background model, against which a segmenter cuts people out."""

    def __init__(self, background: Background, segmenter: Segmenter) -> None:
        self.background = background
        self._segmenter = segmenter
        self._alarm = MotionAlarm()

    def show(self, frame: Frame) -> None:
        self._frame = frame

    def is_shaking(self) -> bool:
        return self.background.is_unsteady(self._frame.time_s)

    def camera_moves(self) -> bool:
        return self._alarm.is_raised

    def camera_is_still(self) -> bool:
        return not self._alarm.is_raised

    def motion(self, people: Image) -> Image:
        motion = self.background.motion(self._frame, people)
        self._alarm.add(self._frame.time_s, self.background, people)
        return motion

    def segment(self, positions: Sequence[Position]) -> list[Segmentation]:
        # Stage by stage, since the network's run pushes all other code and data out of the processor's cache.
        windows = [Window.around(position) for position in positions]
        crops = [self.crop(window) for window in windows]
        found = self._segmenter.segment(crops)
        return [
            Segmentation(window, masks.person, masks.others, crop[:3])
            for window, masks, crop in zip(windows, found, crops, strict=True)
        ]

    def crop(self, window: Window) -> Image:
        alignment = self.background.alignment
        to_frame = to_background = window.to_frame()
        if alignment:
            to_background = alignment.placement(self.background.scale) @ to_frame
        frame = crop_yuv(self._frame.planes, to_frame, window.size)
        background = crop_yuv(self.background.planes, to_background, window.size)
        crop = np.array([*frame, *background])
        if alignment:
            crop[3] = alignment.exposed(crop[3])
            crop[3:] *= crop[1] > 0  # the frame's edge is the edge of both pictures
        return crop

    def learn(self, motion: Image, people: Image) -> None:
        self.background.update(self._frame, motion, people)


def crop_yuv(planes: Sequence[Image], to_luma: Floats, size: tuple[int, int]) -> list[Image]:
    """Y, U and V, all at `size`. `to_luma` maps the crop's coordinates to those of the first plane."""
    luma, *chroma = planes
    to_chroma = to_luma / 2
    return [resample_smoothly(luma, to_luma, size), *(resample(plane, to_chroma, size) for plane in chroma)]
