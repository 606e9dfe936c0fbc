"""What both recipes share: cached renders, the optimiser loop and the export."""

import time
from collections.abc import Callable
from pathlib import Path

import joblib
import numpy as np
import torch
from torch import nn

from gaitwatch.arrays import Floats

REPORT_EVERY_STEPS = 500


def rendered(cache: Path, shards: int, render: Callable[[int], Floats]) -> Floats:
    """`render(seed)` for each seed below `shards`, joined. Shards on disk are not rendered again."""
    cache.mkdir(parents=True, exist_ok=True)
    paths = [cache / f"{seed}.npy" for seed in range(shards)]
    missing = [(seed, path) for seed, path in enumerate(paths) if not path.exists()]
    joblib.Parallel(n_jobs=-1)(joblib.delayed(_save)(render, seed, path) for seed, path in missing)
    return np.concatenate([np.load(path, mmap_mode="r") for path in paths])


def _save(render: Callable[[int], Floats], seed: int, path: Path) -> None:
    np.save(path, render(seed))


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def optimise(
    network: nn.Module, batch_loss: Callable[[], torch.Tensor], steps: int, rate: float, report: Callable[[], None]
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    started, losses = time.monotonic(), []
    for step in range(1, steps + 1):
        loss = batch_loss()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % REPORT_EVERY_STEPS == 0 or step == steps:
            recent = np.mean(losses[-REPORT_EVERY_STEPS:])
            print(f"step {step} loss {recent:.4f} after {time.monotonic() - started:.0f} s", flush=True)
            network.eval()
            report()
            network.train()
    network.eval()


def export(network: nn.Module, example: torch.Tensor, path: Path, batched: bool = False) -> None:
    axes = {"input": {0: "batch"}} if batched else None
    torch.onnx.export(network, (example,), path, input_names=["input"], dynamic_axes=axes, dynamo=False)
