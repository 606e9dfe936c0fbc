"""A dressed body walking, as triangles that can be drawn."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numba
import numpy as np

from gaitwatch.arrays import Floats, Image, Labels
from gaitwatch.synthetic.figure import Material
from gaitwatch.synthetic.wardrobe import Outfit
from models.recipes.walkers import clothes, posing
from models.recipes.walkers.bodies import Body
from models.recipes.walkers.motion import Style

CLOTH_LAG = 0.08  # of a cycle


@dataclass(frozen=True)
class Mesh:
    """Stands in for a `synthetic.camera.Figure`."""

    points: Floats  # (frames, vertices, 3)
    faces: Labels
    materials: Labels  # by face

    @classmethod
    def walking(
        cls,
        body: Body,
        style: Style,
        posture: posing.Posture,
        outfit: Outfit,
        phases: Floats,
        heading_deg: float,
        rng: np.random.Generator,
    ) -> Self:
        grid = np.arange(posing.FOOTFALL_STEPS) / posing.FOOTFALL_STEPS
        every = posing.rotations(style, posture, outfit, np.concatenate([phases, phases - CLOTH_LAG, grid]))
        rotations, earlier, on_grid = np.split(every, [len(phases), 2 * len(phases)])
        clothed, slack = clothes.dressed(body, outfit, rng)
        points, joints = body.posed(clothed, rotations)
        points[..., 0] += clothes.swing(body, slack, rotations, earlier)

        tubes = [(Material.TOP, clothes.hem(body, outfit, clothed, points, joints, rng))]
        for material, bone, rings in clothes.extras(body, outfit, clothed):
            turned = np.einsum("fij,rpj->frpi", earlier[:, bone], rings - body.joints[bone])
            tubes.append((material, turned + joints[:, bone, None, None]))
        faces = body.faces
        materials = clothes.materials(body)[faces[:, 0]]
        for material, tube in tubes:
            faces = np.concatenate([faces, points.shape[1] + _tube_faces(tube.shape[1])])
            materials = np.pad(materials, (0, len(faces) - len(materials)), constant_values=material)
            points = np.concatenate([points, tube.reshape(len(phases), -1, 3)], axis=1)
        points += posing.pelvis_path(body, on_grid, phases)[:, None]
        sin, cos = np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))
        return cls(points @ np.array([[cos, 0, sin], [0, 1, 0], [sin, 0, -cos]]), faces, materials)

    def tilted(self, roll_deg: float) -> Self:
        sin, cos = np.sin(np.radians(roll_deg)), np.cos(np.radians(roll_deg))
        return replace(self, points=self.points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]))

    def paint_mask(self, canvas: Image, projected: Floats) -> None:
        _fill(canvas, np.ascontiguousarray(projected[:, :2], np.float32), self.faces, np.full_like(self.materials, 255))

    def paint_materials(self, canvas: Image, projected: Floats) -> None:
        far_first = np.argsort(-projected[self.faces, 2].sum(axis=1))
        _fill(
            canvas, np.ascontiguousarray(projected[:, :2], np.float32), self.faces[far_first], self.materials[far_first]
        )


@cache
def _tube_faces(rings: int) -> Labels:
    here = np.arange((rings - 1) * clothes.RING_POINTS).reshape(rings - 1, -1)
    beside = np.roll(here, 1, axis=1)
    above, diagonal = here + clothes.RING_POINTS, beside + clothes.RING_POINTS
    return np.concatenate([np.dstack([here, beside, above]), np.dstack([beside, diagonal, above])]).reshape(-1, 3)


@numba.njit(cache=True, fastmath=True)
def _fill(canvas: Image, points: Floats, faces: Labels, values: Labels) -> None:
    """Row by row. OpenCV's fill takes a call for each triangle, and rounds each outwards."""
    rows, columns = canvas.shape
    for index in range(len(faces)):
        face = faces[index]
        heights = (points[face[0], 1], points[face[1], 1], points[face[2], 1])
        for row in range(max(int(np.ceil(min(heights))), 0), min(int(max(heights)) + 1, rows)):
            left, right = 1e9, -1e9
            for corner in range(3):
                x0, y0 = points[face[corner - 1], 0], heights[corner - 1]
                x1, y1 = points[face[corner], 0], heights[corner]
                if (y0 <= row) != (y1 <= row):
                    x = x0 + (row - y0) * (x1 - x0) / (y1 - y0)
                    left, right = min(left, x), max(right, x)
            if left <= right:
                canvas[row, max(int(np.ceil(left)), 0) : max(min(int(right) + 1, columns), 0)] = values[index]
