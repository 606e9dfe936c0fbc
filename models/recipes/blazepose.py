"""Google's BlazePose GHUM landmark network (Apache-2.0), read from the `mediapipe` 0.10.14 wheel into PyTorch."""

import hashlib
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import tflite
import torch
from torch import nn
from torch.nn import functional

WHEEL = "mediapipe==0.10.14"
MEMBER = "mediapipe/modules/pose_landmark/pose_landmark_full.tflite"
SHA256 = "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
INPUT = 0  # this and the following are tensor numbers
MASK, LANDMARKS, PRESENCE = 297, 336, 341


class Operation(NamedTuple):
    kind: str
    inputs: list[int]
    output: int


def downloaded(cache: Path) -> bytes:
    cache.mkdir(parents=True, exist_ok=True)
    if not any(cache.glob("mediapipe-*.whl")):
        platform = ["--python-version=3.11", "--platform=manylinux2014_x86_64"]
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", *platform, "-d", cache, WHEEL], check=True
        )
    with ZipFile(next(cache.glob("mediapipe-*.whl"))) as wheel:
        model = wheel.read(MEMBER)
    if hashlib.sha256(model).hexdigest() != SHA256:
        raise ValueError(f"{MEMBER} is not the file that this recipe was written for.")
    return model


class BlazePose(nn.Module):
    """RGB from 0 to 1 to the wanted tensors. Up to the mask it is fully convolutional, for sizes in steps of 32."""

    def __init__(self, model: bytes, wanted: Sequence[int]) -> None:
        super().__init__()
        self.wanted = wanted
        self.operations: list[Operation] = []
        self.layers = nn.ModuleDict()
        root = tflite.Model.GetRootAs(model)
        graph = root.Subgraphs(0)
        constants = {index: _constant(root, graph.Tensors(index)) for index in range(graph.TensorsLength())}
        for operator in map(graph.Operators, range(graph.OperatorsLength())):
            kind = tflite.opcode2name(root.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            inputs = operator.InputsAsNumpy().tolist()
            output = operator.Outputs(0)
            if kind == "DEQUANTIZE":
                constants[output] = constants[inputs[0]].astype(np.float32)
            elif kind != "RESHAPE":
                self.layers[str(output)] = _layer(kind, operator, [constants[each] for each in inputs[1:]])
                self.operations.append(Operation(kind, inputs if kind == "ADD" else inputs[:1], output))
        self._drop_unused()

    def forward(self, picture: torch.Tensor) -> list[torch.Tensor]:
        tensors = {INPUT: picture}
        for _, inputs, output in self.operations:
            first, *rest = (tensors[each] for each in inputs)
            tensors[output] = self.layers[str(output)](sum(rest, first))
        return [tensors[each] for each in self.wanted]

    def _drop_unused(self) -> None:
        needed = set(self.wanted)
        for operation in self.operations[::-1]:
            if operation.output in needed:
                needed.update(operation.inputs)
            else:
                self.operations.remove(operation)
                del self.layers[str(operation.output)]


class SameSize(nn.Module):
    """TensorFlow's padding for a 3×3 kernel at stride 2: after the picture only."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return functional.pad(x, (0, 1, 0, 1))


def _constant(root: Any, tensor: Any) -> np.ndarray | None:
    buffer = root.Buffers(tensor.Buffer())
    if not buffer.DataLength():
        return None
    dtype = {tflite.TensorType.FLOAT16: np.float16, tflite.TensorType.INT32: np.int32}.get(tensor.Type(), np.float32)
    return buffer.DataAsNumpy().view(dtype).reshape(tensor.ShapeAsNumpy())


def _layer(kind: str, operator: Any, constants: list[np.ndarray]) -> nn.Module:
    match kind:
        case "CONV_2D":
            options = _options(operator, tflite.Conv2DOptions())
            return _convolution(constants[0].transpose(0, 3, 1, 2), constants[1], 1, options)
        case "DEPTHWISE_CONV_2D":
            options = _options(operator, tflite.DepthwiseConv2DOptions())
            return _convolution(constants[0].transpose(3, 0, 1, 2), constants[1], len(constants[1]), options)
        case "ADD":
            return _activation(_options(operator, tflite.AddOptions()))
        case "PAD":
            _, (top, bottom), (left, right), _ = constants[0].tolist()
            return nn.ZeroPad2d((left, right, top, bottom))
        case "RESIZE_BILINEAR":
            return nn.Upsample(scale_factor=2, mode="bilinear")
        case "MAX_POOL_2D":
            return nn.MaxPool2d(2)
        case "LOGISTIC":
            return nn.Sigmoid()
    raise NotImplementedError(kind)


def _options(operator: Any, options: Any) -> Any:
    table = operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options


def _convolution(weights: np.ndarray, bias: np.ndarray, groups: int, options: Any) -> nn.Module:
    outputs, inputs, size, _ = weights.shape
    stride = options.StrideH()
    is_padded = options.Padding() == tflite.Padding.SAME
    padding = size // 2 if is_padded and stride == 1 else 0
    layer = nn.Conv2d(inputs * groups, outputs, size, stride, padding, groups=groups)
    layer.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(bias)})
    return nn.Sequential(SameSize() if is_padded and stride == 2 else nn.Identity(), layer, _activation(options))


def _activation(options: Any) -> nn.Module:
    kinds = tflite.ActivationFunctionType
    return {kinds.NONE: nn.Identity, kinds.RELU: nn.ReLU, kinds.RELU6: nn.ReLU6}[options.FusedActivationFunction()]()
