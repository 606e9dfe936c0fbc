"""What both recipes share: the optimiser loop and the export."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

REPORT_EVERY_STEPS = 500
LARGE_MATRIX = 10_000


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def half_precision() -> torch.autocast:
    """About twice as fast on a processor with bfloat16 instructions, and slower on others."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def optimise(network: nn.Module, batch_loss: Callable[[], torch.Tensor], steps: int, rate: float) -> None:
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


def export(
    network: nn.Module, examples: dict[str, torch.Tensor], path: Path, batched: bool = False, **notes: str
) -> None:
    axes = {name: {0: "batch"} for name in examples if batched}
    torch.onnx.export(
        network, tuple(examples.values()), path, input_names=list(examples), dynamic_axes=axes, dynamo=False
    )
    model = onnx.load(path)
    # Large matrices are stored at half precision, and widened again when the model loads.
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and np.prod(weights.dims) > LARGE_MATRIX:
            name = weights.name
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.helper.set_model_props(model, notes)
    onnx.save(model, path)
