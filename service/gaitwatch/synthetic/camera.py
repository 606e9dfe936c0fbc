"""Places figures on a floor and draws them as a pinhole camera sees them.

World axes: x to the camera's right, y up, z away from the camera. Units are statures.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.synthetic.figure import Material, dress
from gaitwatch.synthetic.population import Person
from gaitwatch.synthetic.skeleton import pose
from gaitwatch.synthetic.wardrobe import Outfit

SUBPIXEL_BITS = 4
UNDER_CLOTHES = (Material.LEFT_LEG, Material.RIGHT_LEG, Material.SHOE)


@dataclass(frozen=True)
class Camera:
    """Looks at the middle of a person who stands at the origin."""

    distance: float = 5.0
    elevation_deg: float = 4.0
    stature_px: float = 120.0
    centre_px: tuple[float, float] = (0.0, 0.0)

    def project(self, points: Floats) -> Floats:
        """World (..., 3) to image (..., 3): column, row and depth."""
        sin, cos = np.sin(np.radians(self.elevation_deg)), np.cos(np.radians(self.elevation_deg))
        x, y, z = points[..., 0], points[..., 1] - 0.5, points[..., 2]
        depth = self.distance + z * cos - y * sin
        scale = self.stature_px * self.distance / depth
        column, row = self.centre_px[0] + x * scale, self.centre_px[1] - (y * cos + z * sin) * scale
        return np.stack([column, row, depth], axis=-1)


@dataclass(frozen=True)
class Figure:
    """A dressed walker at several moments: `points` is (frames, points, 3), cut into pieces by `spans`."""

    points: Floats
    spans: list[tuple[Material, slice]]

    @classmethod
    def walking(
        cls, person: Person, outfit: Outfit, times_s: Floats, heading_deg: float = 0.0, phase: float = 0.0
    ) -> Self:
        """Passes the origin at time 0. Heading 0 is to the right, 90 is away from the camera."""
        cycles = times_s / person.cycle_s
        skeleton = pose(person, outfit, cycles + phase)
        pieces = dress(person, outfit, skeleton)
        points = np.concatenate([piece.points for piece in pieces], axis=1)
        points[..., 0] += (cycles * skeleton.stride)[:, None]
        sin, cos = np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))
        ends = np.cumsum([piece.points.shape[1] for piece in pieces])
        spans = [
            (piece.material, slice(end - piece.points.shape[1], end)) for piece, end in zip(pieces, ends, strict=True)
        ]
        return cls(points @ np.array([[cos, 0, sin], [0, 1, 0], [sin, 0, -cos]]), spans)

    def paint_mask(self, canvas: Image, projected: Floats) -> None:
        """Fill one frame's outline with 255. `projected` is (points, 2 or 3) in the canvas's pixels."""
        corners = _fixed_point(projected)
        for _, span in self.spans:
            _fill(canvas, corners[span], 255)

    def paint_materials(self, canvas: Image, projected: Floats) -> None:
        """Fill each piece with its material's number, legs under clothes and far under near."""
        corners = _fixed_point(projected)
        depths = np.add.reduceat(projected[:, 2], [span.start for _, span in self.spans])
        order = [
            (material not in UNDER_CLOTHES, -depth / (span.stop - span.start))
            for depth, (material, span) in zip(depths, self.spans, strict=True)
        ]
        for index in sorted(range(len(order)), key=order.__getitem__):
            material, span = self.spans[index]
            _fill(canvas, corners[span], int(material))


def floor_shadow(points: Floats, reach_x: float, reach_z: float) -> Floats:
    """Where points fall on the floor, when one at height 1 lands (reach_x, reach_z) away."""
    return np.asarray(points + points[..., 1:2] * (reach_x, -1, reach_z))


def _fixed_point(projected: Floats) -> Floats:
    return np.asarray(np.rint(projected[:, :2] * 2**SUBPIXEL_BITS), np.int32)


def _fill(canvas: Image, corners: Floats, value: int) -> None:
    cv2.fillConvexPoly(canvas, cv2.convexHull(corners), value, cv2.LINE_8, SUBPIXEL_BITS)
