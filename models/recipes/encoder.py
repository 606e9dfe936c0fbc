"""The first stages of a ResNet-18 trained on ImageNet, frozen, with a discriminant projection of each stage.

Filters learned from photographs owe nothing to the renderer, so they carry over to real walkers in other ways.
"""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from models.recipes.linear_parts import Discriminant

WEIGHTS = "timm/resnet18.a1_in1k"  # Apache-2.0
# Each stage's map is averaged over cells of this size, and projected to this many components.
STAGES = {"stem": ((2, 3), 80), "layer1": ((2, 3), 88), "layer2": ((1, 3), 80)}


class Block(nn.Module):
    """Its parts are named as in the weights' file."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)])

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128), Block(128, 128))
        weights = load_file(hf_hub_download(WEIGHTS, "model.safetensors"))
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
        self.projections = nn.ModuleList(Discriminant(components) for _, components in STAGES.values())

    def pooled(self, images: torch.Tensor) -> list[torch.Tensor]:
        """The energy image is the brightness, and the harmonic at the step rate is the colour."""
        grey = 3 * images[:, 0] - 1.5
        picture = torch.stack([grey, grey + 2 * images[:, 1], grey + 2 * images[:, 2]], dim=1)
        stem = functional.max_pool2d(self.bn1(self.conv1(picture)).relu(), 3, 2, 1)
        first = self.layer1(stem)
        maps = zip((stem, first, self.layer2(first)), STAGES.values(), strict=True)
        return [functional.avg_pool2d(each, cell).flatten(1) for each, (cell, _) in maps]

    @torch.no_grad()
    def fit(self, images: torch.Tensor, people: np.ndarray) -> None:
        stages = zip(*map(self.pooled, images.split(100)), strict=True)
        for projection, batches in zip(self.projections, stages, strict=True):
            projection.fit(torch.cat(batches), people)

    def forward(self, images: torch.Tensor) -> list[torch.Tensor]:
        return [project(each) for project, each in zip(self.projections, self.pooled(images), strict=True)]
