"""Writes person.onnx: BlazePose's network, unchanged, which cuts a person out with no background to go by."""

import argparse
from pathlib import Path

import torch
from torch import nn

from gaitwatch.runtime.networks import FOLDER
from models.recipes import blazepose
from models.recipes.training import export

SIZE = 256  # it works at no other: it has learned where it is from the picture's edges
JOINTS = 39


class PersonNetwork(nn.Module):
    def __init__(self, model: bytes) -> None:
        super().__init__()
        self.network = blazepose.BlazePose(model, [blazepose.MASK, blazepose.PRESENCE, blazepose.LANDMARKS])

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """uint8 RGB (1, SIZE, SIZE, 3) to the mask, the chance that there is a person, and their joints' pixels."""
        logits, presence, landmarks = self.network(picture.permute(0, 3, 1, 2).float() / 255)
        mask = (torch.sigmoid(logits[0, 0]) * 255.49).to(torch.uint8)
        return mask, presence.flatten(), landmarks.reshape(JOINTS, 5)[:, :2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path(".cache/blazepose"))
    network = PersonNetwork(blazepose.downloaded(parser.parse_args().cache)).eval()
    export(network, {"input": torch.zeros(1, SIZE, SIZE, 3, dtype=torch.uint8)}, FOLDER / "person.onnx")
