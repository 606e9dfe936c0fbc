"""The parts of a picture to watch and to ignore."""

from dataclasses import dataclass

import cv2
import numpy as np

Polygon = list[tuple[float, float]]  # corners as fractions of the frame's width and height


@dataclass(frozen=True)
class Zones:
    """A person counts while their feet are in a watched zone and in no ignored one. No `watch` means all."""

    watch: tuple[Polygon, ...] = ()
    ignore: tuple[Polygon, ...] = ()

    def allows(self, x: float, y: float) -> bool:
        point = (min(max(x, 0), 1), min(max(y, 0), 1))

        def within(polygons: tuple[Polygon, ...]) -> bool:
            return any(cv2.pointPolygonTest(np.array(each, np.float32), point, False) >= 0 for each in polygons)

        return (not self.watch or within(self.watch)) and not within(self.ignore)


EVERYWHERE = Zones()
