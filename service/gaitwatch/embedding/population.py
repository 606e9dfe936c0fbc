"""The population model: its version, its network, and everything that was fitted for that network."""

import hashlib
import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import cache, cached_property
from io import BytesIO
from typing import Any, Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.runtime.networks import FOLDER, network

# Raise this when code changes what the same outlines give; stored signatures are then recomputed.
RECIPE = 2
KNOTS_DEG = np.array([0.0, 45.0, 90.0])  # what depends on the view is known at these, and interpolated


def knot_weights(view_deg: float | Floats) -> Floats:
    """(..., knots), summing to 1."""
    gaps = np.abs(np.clip(view_deg, 0, 90)[..., None] - KNOTS_DEG)
    return np.asarray(np.maximum(1 - gaps / KNOTS_DEG[1], 0), np.float32)


@dataclass(frozen=True, eq=False)
class Statistics:
    """Of rendered people. In standard coordinates, their within-person scatter is the identity."""

    means: Floats  # (knots, features)
    whitener: Floats  # (features, features): from features to standard coordinates
    between: Floats  # (features,): the between-person scatter, which is diagonal there
    distortions: Floats  # (features, directions), from there: sound footage has unit variance, and faulty far more
    impostor_spreads: Floats  # (knots,): the standard deviation of the similarity of two people
    impostor_chances: Floats  # falling
    impostor_scores: Floats  # the standard deviations that two people reach with those chances

    @classmethod
    def from_text(cls, text: str) -> Self:
        arrays = np.load(BytesIO(b64decode(text)), allow_pickle=False)
        return cls(**{name: array.astype(np.float32) for name, array in arrays.items()})

    def to_text(self) -> str:
        arrays: dict[str, Any] = vars(self) | {"whitener": self.whitener.astype(np.float16)}
        np.savez(file := BytesIO(), **arrays)
        return b64encode(file.getvalue()).decode()

    def offsets(self, features: Floats, view_deg: float | Floats) -> Floats:
        """From the mean walker at that view."""
        return np.asarray(features - knot_weights(view_deg) @ self.means)


class PopulationModel:
    @cached_property
    def version(self) -> str:
        return f"{RECIPE}-{hashlib.sha256((FOLDER / 'population.onnx').read_bytes()).hexdigest()[:16]}"

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics.from_text(self._note("statistics"))

    @cached_property
    def facing(self) -> Floats:
        """(rows, columns): its product with an energy image is positive if the walker faces right."""
        return np.array(json.loads(self._note("facing")), np.float32)

    def faces_left(self, energy: Floats) -> bool:
        """For a walker who is seen from the side or at an angle."""
        return bool(np.sum(self.facing * energy) < 0)

    def embed(self, images: Floats, timing: Floats) -> Floats:
        """Rows of a signature, from cycles' harmonic images and their period and stride."""
        inputs = {"images": np.ascontiguousarray(images, np.float32), "timing": timing.astype(np.float32)}
        return np.asarray(network("population").run(None, inputs)[0])

    @staticmethod
    def _note(key: str) -> str:
        return str(network("population").get_modelmeta().custom_metadata_map[key])


@cache
def population_model() -> PopulationModel:
    return PopulationModel()
