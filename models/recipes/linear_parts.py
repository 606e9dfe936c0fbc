"""Discriminant projections of single body parts, which keep fine detail that the network passes over."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gaitwatch.gait import canvas
from gaitwatch.recognition.elda import LDA

SHRINKAGE = 0.4


class Part(NamedTuple):
    rows: tuple[int, int]
    channels: list[int]
    components: int


PARTS = {
    "head": Part((0, 14), [0], 30),
    "chest": Part((10, 30), [0], 40),
    "hips": Part((26, 46), [0], 40),
    "legs": Part((42, 64), [0], 40),
    "body": Part((0, 64), [0], 80),
    "arm swing": Part((18, 44), [1, 2, 5], 40),
    "leg swing": Part((40, 64), [0, 1, 2, 3, 4], 60),
}


class Discriminant(nn.Module):
    """Linear discriminant analysis as a layer."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def fit(self, values: torch.Tensor, people: np.ndarray) -> None:
        fitted = LDA(self.count, SHRINKAGE).fit(values.numpy(), people)
        self.register_buffer("mean", torch.from_numpy(fitted.mean_).float())
        self.register_buffer("components", torch.from_numpy(fitted.components_.T.copy()).float())

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return (values - self.mean) @ self.components


class LinearPart(nn.Module):
    def __init__(self, part: Part) -> None:
        super().__init__()
        self.part = part
        self.projection = Discriminant(part.components)

    def pixels(self, images: torch.Tensor) -> torch.Tensor:
        """At half size, centred on the part itself, so that a bag or a tilted camera does not shift it."""
        rows = images[:, :, slice(*self.part.rows)]
        columns = torch.arange(canvas.COLUMNS, dtype=torch.float32)
        mass = rows[:, 0].clamp(min=0).sum(dim=1)
        shift = (mass * columns).sum(dim=1) / (mass.sum(dim=1) + 1e-6) - columns.mean()
        sampling = (1 - (columns[:, None] - columns[::2] - 0.5 - shift[:, None, None]).abs() / 2).clamp(min=0) / 2
        return (functional.avg_pool2d(rows[:, self.part.channels], (2, 1)) @ sampling[:, None]).flatten(1)

    def fit(self, images: torch.Tensor, people: np.ndarray) -> None:
        self.projection.fit(torch.cat([self.pixels(some) for some in images.split(1000)]), people)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.projection(self.pixels(images))
