"""Fits the statistics that go with population.onnx, on people whom it was not trained on, and writes them into it."""

import argparse
import hashlib
from pathlib import Path

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import KNOTS_DEG, Statistics, knot_weights, population_model
from gaitwatch.recognition.projection import leading_directions
from gaitwatch.recognition.space import evened, unit
from gaitwatch.runtime.networks import FOLDER
from models.recipes import distortions, walks
from models.recipes.shards import rendered

PEOPLE_SHARDS, CAMERA_SHARDS = range(1001, 1004), range(12)
# Against 1 for how a person changes from day to day. A distortion is rare, but moves everyone the same way.
SHARED_DISTORTION_WEIGHT, OWN_DISTORTION_WEIGHT = 4.0, 0.5
RIDGE, DISTORTION_RIDGE = 0.3, 0.2  # of the day-to-day scatter's mean eigenvalue
DISTORTION_DIRECTIONS = 48
CHANCES = np.array([0.999, 0.9, 0.7, 0.5, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5])
NEAR_KNOT_DEG = 15
REAL_NOISE, NOISE_DRAWS = 0.07, 5  # what real footage adds to a similarity


def rendered_rows(cache: Path) -> tuple[Floats, Floats]:
    """Signature rows: (people, walks, ·), and those of `distortions.render_shard`."""
    model = population_model()
    shards = (population.shards(cache, [seed]) for population in walks.POPULATIONS for seed in PEOPLE_SHARDS)
    people = [model.embed(own["images"] / walks.LEVELS, own["timing"]) for shard in shards for own in shard]
    # These shards hold one network's output, so they are kept under a fingerprint of it.
    fingerprint = hashlib.sha256(people[0].round(2).tobytes()).hexdigest()[:8]
    return np.array(people), rendered(cache / f"cameras-{fingerprint}", CAMERA_SHARDS, distortions.render_shard)


def fit(people: Floats, cameras: Floats) -> Statistics:
    views_deg, features = people[..., 0], people[..., 1:].astype(float)
    count = features.shape[-1]
    weights = knot_weights(views_deg)
    means = np.linalg.lstsq(weights.reshape(-1, len(KNOTS_DEG)), features.reshape(-1, count))[0]
    offsets = features - weights @ means
    between, daily = scatters(offsets)
    shared, own = scatters(cameras[:, :, 1, 1:].astype(float) - cameras[:, :, 0, 1:])
    strengths, directions = np.linalg.eigh(shared)
    shared = directions * np.maximum(strengths, 0) @ directions.T  # an unbiased estimate dips below zero
    sphere = np.trace(daily) / count * np.eye(count)

    within = daily + SHARED_DISTORTION_WEIGHT * shared + OWN_DISTORTION_WEIGHT * own + RIDGE * sphere
    whitener = leading_directions(between, within, count).T
    variances = np.maximum(np.sum(whitener * (between @ whitener), axis=0), 0)
    telltales = leading_directions(shared, between + daily + DISTORTION_RIDGE * sphere, DISTORTION_DIRECTIONS).T
    telltales = np.linalg.solve(whitener, telltales)

    points = unit(offsets @ whitener * evened(variances))
    pairs = [impostor_similarities(points, np.abs(views_deg - knot) < NEAR_KNOT_DEG) for knot in KNOTS_DEG]
    # The side view has by far the most pairs. Real footage widens their distribution, and so shortens its tail.
    real = pairs[0] + np.random.default_rng(0).normal(0, REAL_NOISE, (NOISE_DRAWS, len(pairs[0])))
    scores = np.quantile(real / real.std(), 1 - CHANCES)
    spreads = np.array([each.std() for each in pairs])
    return Statistics(means, whitener, variances, telltales, spreads, CHANCES, scores)


def scatters(groups: Floats) -> tuple[Floats, Floats]:
    """Between and within (groups, members, features), about the origin and without bias."""
    count, members, features = groups.shape
    means = groups.mean(axis=1)
    residuals = (groups - means[:, None]).reshape(-1, features)
    within = residuals.T @ residuals / (count * (members - 1))
    return means.T @ means / count - within / members, within


def impostor_similarities(points: Floats, wanted: Floats) -> Floats:
    """Between the first wanted walks of each two people."""
    chosen = np.array([own[kept][0] for own, kept in zip(points, wanted, strict=True) if kept.any()])
    chosen = unit(chosen - chosen.mean(axis=0))
    return np.arctanh((chosen @ chosen.T)[np.triu_indices(len(chosen), 1)])


def write_statistics(cache: Path) -> None:
    import onnx  # only the `train` group has it, and benchmarks import this module

    statistics = fit(*rendered_rows(cache))
    model = onnx.load(FOLDER / "population.onnx")
    notes = {note.key: note.value for note in model.metadata_props}
    onnx.helper.set_model_props(model, notes | {"statistics": statistics.to_text()})
    onnx.save(model, FOLDER / "population.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path(".cache/population"))
    write_statistics(parser.parse_args().cache)
