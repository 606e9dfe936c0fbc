"""One person's outline in one frame."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gaitwatch.arrays import Image, above
from gaitwatch.vision.box import Box
from gaitwatch.vision.sampling import resample


class Flaw(StrEnum):
    """Why an outline cannot be used for gait."""

    CUT = "cut_off"
    MERGED = "merged"
    TINY = "too_small"


@dataclass(frozen=True)
class Silhouette:
    """`mask` covers `box` exactly, at the resolution it was cut; 0 is background and 255 is person."""

    time_s: float
    box: Box
    mask: Image
    flaw: Flaw | None = None
    anchored: bool = True  # the camera was still, so the box says where the person went

    def paint(self, canvas: Image, scale: float = 1.0) -> None:
        """Add the outline to a canvas that is `scale` times the frame's size."""
        box = self.box.scaled(scale)
        rows, columns = box.slices()
        region = canvas[rows, columns]
        if region.size:
            pixel = box.h / len(self.mask)
            to_mask = np.array([[1, 0, columns.start - box.x], [0, 1, rows.start - box.y]]) / pixel
            painted = resample(self.mask, to_mask, region.shape[::-1])
            region |= above(painted)
