"""Rendered walks as the pipeline would cut them: outlines with a segmenter's faults."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.synthetic import textures
from gaitwatch.synthetic.camera import Camera, Figure, floor_shadow
from gaitwatch.vision.box import Box
from gaitwatch.vision.silhouette import Silhouette

PADDING_PX = 10
FIELD_PX = 256


@dataclass(frozen=True)
class MaskFaults:
    """Sizes are in the rendered pixels. The defaults are a perfect mask."""

    blur_px: float = 0.0
    level: float = 0.5  # of the blurred outline that counts as person: lower is fatter
    raggedness: float = 0.0
    holes: float = 0.0
    hole_row: float = 0.5  # of the height, where clothes match the background
    shadow: tuple[float, float] | None = None
    softness: float = 0.02

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        return cls(
            blur_px=rng.uniform(0.6, 2.2),
            level=float(np.clip(rng.normal(0.52, 0.13), 0.2, 0.75)),
            raggedness=rng.uniform(0, 0.14),
            holes=rng.uniform(0.2, 0.7) * (rng.random() < 0.3),
            hole_row=rng.uniform(0.1, 1.0),
            shadow=(rng.normal(0, 0.08), rng.normal(0, 0.08)) if rng.random() < 0.15 else None,
            softness=rng.uniform(0.05, 0.5),
        )


FLAWLESS = MaskFaults()


def outlines(
    figure: Figure, camera: Camera, times_s: Floats, rng: np.random.Generator, faults: MaskFaults = FLAWLESS
) -> list[Silhouette]:
    projected = camera.project(figure.points)[..., :2]
    field = textures.noise(rng, (FIELD_PX, FIELD_PX), rng.uniform(5, 14))
    silhouettes = []
    for index, time_s in enumerate(times_s):
        corner = np.floor(projected[index].min(axis=0)) - PADDING_PX
        columns, rows = (projected[index].max(axis=0) - corner).astype(int) + PADDING_PX
        mask = np.zeros((rows, columns), np.uint8)
        figure.paint_mask(mask, projected[index] - corner)
        if faults.shadow:
            cast = floor_shadow(figure.points[index], *faults.shadow)
            figure.paint_mask(mask, camera.project(cast)[:, :2] - corner)
        if faults.blur_px:
            mask = _spoil(mask, faults, field, rng)
        left, top, width, height = cv2.boundingRect(above(mask))
        box = Box(corner[0] + left, corner[1] + top, width, height)
        silhouettes.append(Silhouette(float(time_s), box, mask[top : top + height, left : left + width]))
    return silhouettes


def _spoil(mask: Image, faults: MaskFaults, field: Floats, rng: np.random.Generator) -> Image:
    rows, columns = mask.shape
    top, left = rng.integers((FIELD_PX - rows, FIELD_PX - columns))
    noise = field[top : top + rows, left : left + columns]
    evidence = cv2.GaussianBlur(mask, (7, 7), faults.blur_px) * np.float32(1 / 255)
    evidence *= 1 + 2 * np.float32(faults.raggedness) * noise
    if faults.holes:
        band = np.exp(-(((np.arange(rows, dtype=np.float32) / rows - faults.hole_row) / 0.15) ** 2))
        evidence *= 1 - faults.holes * band[:, None] * np.maximum(noise[::-1] + 0.3, 0)
    return np.asarray(
        ((evidence - faults.level) * (255 / faults.softness) + 127.5).clip(0, 255) * (evidence > 0.02), np.uint8
    )
