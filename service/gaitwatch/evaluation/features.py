"""Each walk's features as arrays, for analyses of one's own."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.gait.energy import energy_images
from gaitwatch.gait.walk import Walk
from gaitwatch.inputs import Input
from gaitwatch.pipeline.recording import read_recording
from gaitwatch.recognition.occasions import Sample
from gaitwatch.video.corrections import NO_CORRECTIONS


@dataclass(frozen=True, eq=False)
class WalkFeatures:
    """One walk's times and features."""

    track: int
    start_s: float
    end_s: float
    cycle_s: float
    view_deg: float
    features: Floats  # (features,): the cycles' mean, centred for the view and whitened, to compare by cosine
    cycle_features: Floats  # (cycles, features), as the network gives them
    energy_image: Floats  # (rows, columns), from 0 to 1


def walk_features(path: str | Path, kind: Input = Input.VIDEO, fps: float | None = None) -> list[WalkFeatures]:
    """Of every walk in a clip, or in a zip or folder of images, in order of time."""
    return read_recording(Path(path), kind, fps, NO_CORRECTIONS, _features).walks


def as_arrays(walks: list[tuple[str, WalkFeatures]]) -> dict[str, Floats]:
    """Of walks with their files' names: a row for each walk. `cycle_walk` gives each cycle's row."""
    by_walk = ("track", "start_s", "end_s", "cycle_s", "view_deg", "features", "energy_image")
    cycles = [walk.cycle_features for _, walk in walks]
    return {
        "path": np.array([name for name, _ in walks]),
        **{name: np.array([getattr(walk, name) for _, walk in walks]) for name in by_walk},
        "cycle_features": np.concatenate(cycles),
        "cycle_walk": np.repeat(np.arange(len(walks)), [len(each) for each in cycles]),
        "model": np.array(population_model().version),
    }


def _features(walk: Walk) -> WalkFeatures:
    signature = Signature.of(walk)
    return WalkFeatures(
        track=walk.track,
        start_s=walk.start_s,
        end_s=walk.end_s,
        cycle_s=walk.cycle_s,
        view_deg=signature.view_deg,
        features=Sample.of(signature, population_model().statistics).mean,
        cycle_features=signature.features,
        energy_image=energy_images(walk).mean(axis=0),
    )
