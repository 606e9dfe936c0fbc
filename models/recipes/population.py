"""Trains population.onnx, which maps a cycle's harmonic images to what stays the same about a person."""

import argparse
import json
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from gaitwatch.arrays import Floats
from gaitwatch.embedding.harmonics import CHANNELS
from gaitwatch.runtime.networks import FOLDER
from models.recipes import facing, walks
from models.recipes.population_network import (
    ELEVATION_UNIT_DEG,
    LAYOUT,
    VIEW_UNIT_DEG,
    PopulationModel,
    PopulationNetwork,
)
from models.recipes.training import export, half_precision, optimise

PEOPLE_PER_BATCH, WALKS_PER_PERSON = 32, 2
TEMPERATURE = 0.1
STILL_IMAGE_SHARE = 0.3  # shown only their energy image, so that finished energy images work too
FACING_PEOPLE = 1000  # of each population
LINEAR_PEOPLE, LINEAR_MAX_VIEW_DEG = 2500, 63  # of each population; one linear map cannot serve frontal views as well


def inputs(batch: Floats) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.from_numpy(batch["images"].copy()) / walks.LEVELS, torch.from_numpy(batch["timing"].copy())


def spoiled(images: torch.Tensor, timing: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """What a camera and a segmenter do to a whole walk: stretch, tilt, soften, and lose patches."""
    count = len(images)

    def chance(share: float) -> torch.Tensor:
        return (torch.rand(count, 1, 1, 1) < share).float()

    def blotches(rows: int, columns: int, channels: int = 1) -> torch.Tensor:
        cells = torch.randn(count, channels, rows, columns)
        return functional.interpolate(cells, images.shape[2:], mode="bilinear")

    spread = torch.tensor([[0.025, 0.035, 0.03], [0.008, 0.012, 0.01]])
    grid = functional.affine_grid(torch.eye(2, 3) + spread * torch.randn(count, 2, 3), list(images.shape), False)
    grid = grid + 0.008 * blotches(8, 5, channels=2).permute(0, 2, 3, 1)
    images = functional.grid_sample(images, grid, align_corners=False)
    lost = (1.5 * blotches(12, 4) - 0.5).clamp(0, 1) * chance(0.35) + (blotches(28, 14) - 0.5).clamp(0, 1) * chance(
        0.25
    )
    images = images * (1 - torch.rand(count, 1, 1, 1) * lost.clamp(max=1))
    unsteady = images[:, :1].clamp(0, 0.3) * 0.3 * torch.rand(count, 1, 1, 1) * chance(0.4)
    images = images + unsteady * blotches(24, 14, CHANNELS)
    moving = 1 - chance(STILL_IMAGE_SHARE)
    images[:, 1:] *= moving * (1 - 0.15 * torch.rand(count, 1, 1, 1))
    timing = timing * (1 + 0.02 * torch.randn(count, 2)) * (moving * chance(0.9))[:, 0, 0]
    return images, timing


def same_person_loss(embeddings: torch.Tensor) -> torch.Tensor:
    """(walks, parts, features): in each part, a walk must pick its person's other walk from the batch."""
    parts = functional.normalize(embeddings, dim=2).transpose(0, 1)
    similarity = parts @ parts.mT / TEMPERATURE - 100 * torch.eye(len(embeddings))
    partners = (torch.arange(len(embeddings)) ^ 1).repeat(len(parts))
    return functional.cross_entropy(similarity.flatten(0, 1), partners)


def train(populations: list[Floats], steps: int) -> PopulationNetwork:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(0)
    network = PopulationNetwork().to(memory_format=torch.channels_last)
    turns = cycle(zip(populations, network.traits, strict=True))

    def batch_loss() -> torch.Tensor:
        people, trait_head = next(turns)  # one at a time, or telling the populations apart would pay
        chosen = rng.choice(len(people), (PEOPLE_PER_BATCH, 1), replace=False)
        days = rng.random((PEOPLE_PER_BATCH, walks.WALKS_PER_PERSON)).argsort(axis=1)[:, :WALKS_PER_PERSON]
        batch = people[chosen, days].ravel()
        images, timing = spoiled(*inputs(batch))
        with half_precision():
            outputs = network(images, timing)
        embeddings, bands, setting = (each.float() for each in outputs)
        traits, view, cover = (torch.from_numpy(batch[name].copy()) for name in ("traits", "view", "cover"))
        angles = view.abs() / torch.tensor([VIEW_UNIT_DEG, ELEVATION_UNIT_DEG])
        return (
            0.5 * same_person_loss(embeddings[:, None])
            + same_person_loss(bands)
            + 4 * functional.mse_loss(trait_head(embeddings), traits)
            + 0.5 * functional.smooth_l1_loss(setting[:, :2], angles, beta=0.2)
            + 0.2 * functional.binary_cross_entropy_with_logits(setting[:, 2:], cover)
        )

    optimise(network, batch_loss, steps, rate=3e-3)
    return network


def finish(network: PopulationNetwork, populations: list[Floats], path: Path) -> None:
    model = PopulationModel(network).eval()
    sideways = np.concatenate([_seen_from_the_side(people) for people in populations])
    images, timing = inputs(sideways.ravel())
    for part in (*model.parts, model.encoder):
        part.fit(images, np.repeat(np.arange(len(sideways)), walks.WALKS_PER_PERSON))
    weights = facing.fit(np.concatenate([people[:FACING_PEOPLE] for people in populations]))
    notes = {"layout": json.dumps(LAYOUT), "facing": json.dumps(weights.round(4).tolist())}
    export(model, {"images": images[:2], "timing": timing[:2]}, path, batched=True, **notes)


def _seen_from_the_side(people: Floats) -> Floats:
    is_sideways = (np.abs(people["view"][..., 0]) < LINEAR_MAX_VIEW_DEG).all(axis=1)
    return people[np.flatnonzero(is_sideways)[:LINEAR_PEOPLE]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shards", type=int, default=10, help="of each population")
    parser.add_argument("--steps", type=int, default=9000)
    parser.add_argument("--cache", type=Path, default=Path(".cache/population"))
    options = parser.parse_args()
    populations = [population.shards(options.cache, range(options.shards)) for population in walks.POPULATIONS]
    network = train(populations, options.steps)
    finish(network, populations, FOLDER / "population.onnx")
    # In a new process, since rendering may have opened the former model in this one and in its workers.
    subprocess.run([sys.executable, "-m", "models.recipes.statistics", "--cache", options.cache], check=True)


if __name__ == "__main__":
    main()
