"""Renders training data in seeded shards, and keeps them on disk."""

from collections.abc import Callable, Iterable
from pathlib import Path

import joblib
import numpy as np

from gaitwatch.arrays import Floats


def rendered(cache: Path, seeds: Iterable[int], render: Callable[[int], Floats]) -> Floats:
    """`render(seed)` for each seed, joined. Shards on disk are not rendered again."""
    cache.mkdir(parents=True, exist_ok=True)
    paths = {seed: cache / f"{seed}.npy" for seed in seeds}
    missing = [(seed, path) for seed, path in paths.items() if not path.exists()]
    joblib.Parallel(n_jobs=-1)(joblib.delayed(_save)(render, seed, path) for seed, path in missing)
    return np.concatenate([np.load(path, mmap_mode="r") for path in paths.values()])


def _save(render: Callable[[int], Floats], seed: int, path: Path) -> None:
    np.save(path, render(seed))
