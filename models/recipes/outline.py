"""Trains outline.onnx, which cuts the frames of a walk again, more finely than tracking needs."""

import torch
from torch import nn

from models.recipes.silhouette import SilhouetteNetwork, train
from models.recipes.training import convolution


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layer = convolution(channels, channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.layer(x)


class OutlineNetwork(SilhouetteNetwork):
    """The same U-Net at twice the width."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                convolution(8, 32, size=4, stride=2),
                nn.Sequential(convolution(32, 48, stride=2), Residual(48)),
                nn.Sequential(convolution(48, 64, stride=2), Residual(64)),
                nn.Sequential(convolution(64, 96, stride=2), Residual(96), Residual(96)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(96, 64, 1), nn.Conv2d(64, 48, 1), nn.Conv2d(48, 32, 1)])
        self.up = nn.ModuleList([convolution(64, 64), convolution(48, 48), convolution(32, 32)])
        self.head = nn.Conv2d(32, 8, 3, padding=1)
        self.place = nn.Parameter(torch.zeros(1, 64, 12, 8))


if __name__ == "__main__":
    train("outline", OutlineNetwork, framed=True, shards=12, steps=13000)
