"""Opens the shipped networks."""

from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the weights inside the package; a checkout keeps them in models/.
FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1] / "models"
NAMES = ("silhouette", "outline", "population", "person")


@cache
def network(name: str) -> Any:
    """One session per process, on one thread: the cores are shared out by process."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # which would keep the memory of its largest run for ever
    return onnxruntime.InferenceSession(FOLDER / f"{name}.onnx", options, providers=["CPUExecutionProvider"])
