"""An upright, square-pixelled picture with its time."""

from dataclasses import dataclass, field
from typing import Self

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import VideoReformatter

from gaitwatch.arrays import Image

DIRECTLY_READABLE = ("yuv420p", "yuvj420p")


@dataclass(frozen=True)
class Frame:
    """`planes` is luma, then U and V at half size; a frame of ready-made masks has luma alone."""

    time_s: float
    planes: tuple[Image, ...]

    @property
    def luma(self) -> Image:
        return self.planes[0]

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.luma.shape[1], self.luma.shape[0]

    def to_bgr(self) -> Image:
        if len(self.planes) == 1:
            return cv2.cvtColor(self.luma, cv2.COLOR_GRAY2BGR)
        u, v = (cv2.resize(plane, self.size) for plane in self.planes[1:])
        full_range = cv2.addWeighted(self.luma, 255 / 219, self.luma, 0, -16 * 255 / 219)
        return cv2.cvtColor(cv2.merge([full_range, v, u]), cv2.COLOR_YCrCb2BGR)


@dataclass(frozen=True)
class Presentation:
    """What a player does to a stored picture before it shows it."""

    pixel_aspect: float = 1.0
    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False
    converter: VideoReformatter = field(default_factory=VideoReformatter)  # setting one up costs more than using it

    @classmethod
    def of(cls, picture: av.VideoFrame, pixel_aspect: float) -> Self:
        # `picture.rotation` cannot tell a mirrored picture from a turned one; the matrix can.
        matrix = picture.side_data.get(SideData.DISPLAYMATRIX)
        if matrix is None:
            return cls(pixel_aspect)
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(a) >= abs(b):
            return cls(pixel_aspect, False, a < 0, d < 0)
        return cls(pixel_aspect, True, c < 0, b < 0)

    def frame(self, picture: av.VideoFrame, time_s: float) -> Frame:
        """Shares the decoder's memory when the picture needs no change, which is the usual case."""
        width = round(picture.width * self.pixel_aspect)
        if picture.format.name not in DIRECTLY_READABLE or width != picture.width:
            picture = self.converter.reformat(picture, width=width, format="yuv420p", threads=1)
        return Frame(time_s, tuple(self._upright(_view(plane)) for plane in picture.planes))

    def _upright(self, plane: Image) -> Image:
        if self.transpose:
            plane = cv2.transpose(plane)
        if self.mirror_x:
            plane = cv2.flip(plane, 1)
        return cv2.flip(plane, 0) if self.mirror_y else plane


def _view(plane: av.video.plane.VideoPlane) -> Image:
    pixels: Image = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
    return pixels.reshape(plane.height, plane.line_size)[:, : plane.width]
