"""An upright, square-pixelled picture with its time."""

from dataclasses import dataclass

import cv2

from gaitwatch.arrays import Image
from gaitwatch.errors import InputError

MAX_PIXELS = 4096 * 3072
MIN_SIDE_PX = 16


@dataclass(frozen=True)
class Frame:
    """A picture and its time. `planes` is luma, then U and V at half size; a mask has luma alone."""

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


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or min(width, height) < MIN_SIDE_PX:
        raise InputError(
            "unsupported_frame_size",
            f"The frames are {width}×{height}. Use video from {MIN_SIDE_PX} pixels a side up to 4096×3072.",
        )
