"""Trains silhouette.onnx, which cuts one person out of a frame given the background behind them."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gaitwatch.arrays import Image
from gaitwatch.runtime.networks import FOLDER
from models.recipes.composites import Compositor
from models.recipes.shards import rendered
from models.recipes.training import convolution, export, half_precision, optimise

SHARD_SIZE = 4000
BATCH = 24


class SilhouetteNetwork(nn.Module):
    """A U-Net that works at half resolution and below, where convolutions are cheap."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                convolution(8, 16, size=4, stride=2),
                nn.Sequential(convolution(16, 24, stride=2), convolution(24, 24)),
                nn.Sequential(convolution(24, 32, stride=2), convolution(32, 32)),
                nn.Sequential(convolution(32, 48, stride=2), convolution(48, 48), convolution(48, 48)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(48, 32, 1), nn.Conv2d(32, 24, 1), nn.Conv2d(24, 16, 1)])
        self.up = nn.ModuleList([convolution(32, 32), convolution(24, 24), convolution(16, 16)])
        self.head = nn.Conv2d(16, 8, 1)
        # Tells each cell where it is in the window, since the wanted person is the central one.
        self.place = nn.Parameter(torch.zeros(1, 32, 12, 8))

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        """uint8 (n, 6, rows, columns) to the logits of the person and of other movers."""
        planes = planes.float()
        change = planes[:, :3] - planes[:, 3:]
        luma = planes[:, 0:4:3]
        # Softened differences keep faint edges visible beside strong ones.
        features = [luma / 64 - 2, change / (change.abs() + 10), change[:, :1] / (luma[:, 1:] + 20)]
        x = torch.cat([*features, planes[:, 1:3] / 32 - 4], dim=1)
        if self.training:
            x = x.contiguous(memory_format=torch.channels_last)
        skips = []
        for level, layer in enumerate(self.down):
            x = layer(x)
            if level == 2:
                x = x + self.place.to(x.dtype)
            skips.append(x)
        for narrow, layer, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            x = layer(functional.interpolate(narrow(x), scale_factor=2) + skip)
        return functional.pixel_shuffle(self.head(x), 2)


class Masks(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        return (torch.sigmoid(self.network(planes)) * 255.49).to(torch.uint8)


def render_shard(framed: bool, seed: int) -> Image:
    cv2.setNumThreads(1)
    compositor = Compositor(seed, framed)
    return np.stack([compositor.sample() for _ in range(SHARD_SIZE)])


def train(name: str, make: Callable[[], nn.Module], framed: bool, shards: int, steps: int) -> None:
    """Writes `name`.onnx. The last two are defaults for the command line."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--shards", type=int, default=shards)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--cache", type=Path, default=Path(".cache") / name)
    options = parser.parse_args()

    samples = rendered(options.cache, range(options.shards), partial(render_shard, framed))
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(0)
    network = make().to(memory_format=torch.channels_last)

    def batch_loss() -> torch.Tensor:
        batch = samples[rng.integers(len(samples), size=BATCH)]
        planes = torch.from_numpy(batch[..., :: rng.choice([-1, 1])].copy())
        with half_precision():
            logits = network(planes[:, :6])
        logits = logits.float().contiguous()
        truth = planes[:, 6:] / 255
        person = functional.binary_cross_entropy_with_logits(logits[:, 0], truth[:, 0])
        return person + 0.35 * functional.binary_cross_entropy_with_logits(logits[:, 1], truth[:, 1])

    optimise(network, batch_loss, options.steps, rate=6e-3)
    export(Masks(network).eval(), {"input": torch.from_numpy(samples[:1, :6])}, FOLDER / f"{name}.onnx")


if __name__ == "__main__":
    train("silhouette", SilhouetteNetwork, framed=False, shards=16, steps=28000)
