"""Made-up surfaces for backgrounds and clothes. Colours are float32 YUV, from 0 to 255."""

import cv2
import numpy as np

from gaitwatch.arrays import Floats


def colour(rng: np.random.Generator, luma: float | None = None) -> Floats:
    saturation = rng.choice([2.0, 6.0, 18.0])
    chroma = 128 + saturation * rng.normal(size=2)
    return np.array([rng.uniform(10, 245) if luma is None else luma, *chroma], np.float32)


def noise(rng: np.random.Generator, shape: tuple[int, int], cell_px: float, stretch: float = 1.0) -> Floats:
    """Smooth noise of about unit spread, in blotches `cell_px` high and `stretch` times as wide."""
    cells = (int(shape[0] / cell_px) + 2, int(shape[1] / cell_px / stretch) + 2)
    return cv2.resize(rng.standard_normal(cells, np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)


def grain(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    """Noise at several scales, like grass, asphalt or plaster."""
    stretch, slope = rng.choice([1, 1, 2, 4]), rng.uniform(-0.6, 0.6)
    cells = np.array([2.0, 4, 9, 20, 50])
    weights = cells**slope / np.linalg.norm(cells**slope)
    layers = [float(weight) * noise(rng, shape, cell, stretch) for weight, cell in zip(weights, cells, strict=True)]
    return np.asarray(np.sum(layers, axis=0))


def scenery(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    """Anything from a bare wall to a cluttered street."""
    rows, columns = shape
    level, contrast = rng.uniform(35, 245), rng.choice([10, 30, 70])
    image = np.full((rows, columns, 3), colour(rng, level), np.float32)

    def paint() -> list[float]:
        return [float(value) for value in colour(rng, np.clip(level + contrast * rng.normal(), 5, 270))]

    for _ in range(rng.integers(3)):
        left, right = rng.integers(rows) + rng.integers(-rows // 12, rows // 12, 2)
        floor = np.array([(0, left), (columns, right), (columns, rows), (0, rows)], np.int32)
        cv2.fillPoly(image, [floor], paint())
    for _ in range(rng.choice([0, 0, 6, 30, 120])):
        x, y = int(rng.integers(columns)), int(rng.integers(rows))
        width, height = (int(size) for size in rows * np.exp(rng.uniform(-4.5, -1, 2)) + 1)
        kind = rng.random()
        if kind < 0.45:
            cv2.rectangle(image, (x, y), (x + width, y + height), paint(), cv2.FILLED)
        elif kind < 0.65:
            cv2.ellipse(image, ((x, y), (width, height), rng.uniform(0, 180)), paint(), cv2.FILLED)
        else:
            end = (x + int(rng.integers(-columns, columns)) // 2, y + int(rng.integers(-rows, rows)) // 2)
            cv2.line(image, (x, y), end, paint(), int(rng.integers(1, 6)))
    image[..., 0] *= 1 + rng.uniform(0, 0.15) * noise(rng, shape, rows / 2)
    roughness = (1 + 0.5 * noise(rng, shape, rows / 2)) * np.exp(rng.uniform(-0.5, 3))
    image[..., 0] += roughness * grain(rng, shape)
    image[..., 1:] += rng.uniform(0, 3) * np.dstack([noise(rng, shape, 12), noise(rng, shape, 12)])
    return image
