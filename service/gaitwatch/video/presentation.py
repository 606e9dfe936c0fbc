"""Makes stored pictures upright and square-pixelled, with one resampling at most."""

import math
from dataclasses import dataclass
from typing import Self

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import VideoReformatter

from gaitwatch.arrays import Image
from gaitwatch.video.corrections import Corrections
from gaitwatch.video.frame import MAX_PIXELS, MIN_SIDE_PX

DIRECTLY_READABLE = ("yuv420p", "yuvj420p")


@dataclass(frozen=True)
class Orientation:
    """One of the eight ways to turn and mirror a picture: a transposition, and then the mirrorings."""

    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame, stated_matrix: bytes | None = None) -> Self:
        """`stated_matrix` is the container's."""
        # `picture.rotation` cannot tell a mirrored picture from a turned one; the matrix can.
        matrix = stated_matrix or picture.side_data.get(SideData.DISPLAYMATRIX)
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(a) >= abs(b):
            return cls(transpose=False, mirror_x=a < 0, mirror_y=d < 0)
        return cls(transpose=True, mirror_x=c < 0, mirror_y=b < 0)

    def rotated(self, degrees: int) -> "Orientation":
        """Followed by a clockwise rotation through a multiple of 90°."""
        if degrees == 0:
            return self
        quarter_turn = Orientation(not self.transpose, mirror_x=not self.mirror_y, mirror_y=self.mirror_x)
        return quarter_turn.rotated(degrees - 90)

    def apply(self, plane: Image) -> Image:
        if self.transpose:
            plane = cv2.transpose(plane)
        if self.mirror_x:
            plane = cv2.flip(plane, 1)
        if self.mirror_y:
            plane = cv2.flip(plane, 0)
        return plane


AS_STORED = Orientation()


class Presentation:
    """What a player does to a stored picture before it shows it, together with the user's corrections."""

    def __init__(self, corrections: Corrections, stated: Orientation = AS_STORED, pixel_aspect: float = 1.0) -> None:
        self._aspect = corrections.aspect
        self._orientation = stated.rotated(corrections.rotate)
        self._pixel_aspect = pixel_aspect
        self._converter = VideoReformatter()  # setting one up costs more than using it

    def planes(self, picture: av.VideoFrame) -> tuple[Image, ...]:
        """Y, U and V. They share the decoder's memory when the picture needs no change, which is the usual case."""
        width, height = self._square_pixel_size(picture.width, picture.height)
        if picture.format.name not in DIRECTLY_READABLE or (width, height) != (picture.width, picture.height):
            picture = self._converter.reformat(picture, width=width, height=height, format="yuv420p", threads=1)
        return tuple(self._orientation.apply(_view(plane)) for plane in picture.planes)

    def image(self, image: Image) -> Image:
        """The same for a picture that is already an array, grey or in colour."""
        height, width = image.shape[:2]
        size = self._square_pixel_size(width, height)
        if size != (width, height):
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if size[0] < width else cv2.INTER_LINEAR)
        return self._orientation.apply(image)

    def _square_pixel_size(self, width: int, height: int) -> tuple[int, int]:
        """Before turning. The stored height is kept, unless the picture would grow past the limit."""
        if self._aspect is None:
            true_width = width * self._pixel_aspect
        elif self._orientation.transpose:
            true_width = height / self._aspect
        else:
            true_width = height * self._aspect
        scale = min(1.0, math.sqrt(MAX_PIXELS / (true_width * height)))
        return max(round(true_width * scale), MIN_SIDE_PX), max(round(height * scale), MIN_SIDE_PX)


def _view(plane: av.video.plane.VideoPlane) -> Image:
    pixels: Image = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
    return pixels.reshape(plane.height, plane.line_size)[:, : plane.width]
