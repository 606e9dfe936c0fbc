"""What each part of the default method is worth: python -m benchmarks.ablation

It needs the `train` group, unless the population recipe has left its renders.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks.accuracy import print_rank1
from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.evaluation.matchers import Enrolled, Matcher, ServiceMatcher
from gaitwatch.evaluation.methods import METHODS, SIGNATURE, Descriptor, Method
from gaitwatch.gait.energy import energy_images
from gaitwatch.gait.walk import Walk
from gaitwatch.runtime.networks import network
from harness.accuracy import measure
from harness.datasets import REPOSITORY
from models.recipes import statistics

PROTOCOLS = ("kth-cross", "casia-a", "casia-c", "casia-b", "casia-b-views")
SHAPES, SWINGS = ("head", "chest", "hips", "legs", "body"), ("arm swing", "leg swing")
ENCODER = ("encoder stem", "encoder layer1", "encoder layer2")
DEFAULT = METHODS["default"]


def without(parts: tuple[str, ...]) -> Method:
    """With the population's statistics fitted again for the features that are left."""
    layout: Mapping[str, int] = json.loads(network("population").get_modelmeta().custom_metadata_map["layout"])
    kept = np.concatenate([[True], *([name not in parts] * size for name, size in layout.items())])
    descriptor = Descriptor(
        f"without {parts}",
        lambda walk: SIGNATURE.of_walk(walk)[:, kept],
        lambda image: SIGNATURE.of_energy(image)[:, kept],
    )
    fitted = statistics.fit(*(rows[..., kept] for rows in rendered_rows()))
    return Method(descriptor, partial(ServiceMatcher, projection="elda", statistics=fitted))


@cache
def rendered_rows() -> tuple[Floats, Floats]:
    return statistics.rendered_rows(REPOSITORY / ".cache" / "population")


def score_alone(enrolled: Enrolled) -> Matcher:
    matcher = ServiceMatcher(enrolled, "elda")
    matcher.recogniser = replace(matcher.recogniser, vote=None)
    return matcher


def unprojected() -> Method:
    """The features as they come, at about the same length."""
    shipped = population_model().statistics
    features = len(shipped.between)
    plain = replace(
        shipped, whitener=np.sqrt(features) * np.eye(features, dtype=np.float32), between=np.zeros(features)
    )
    return Method(
        SIGNATURE,
        partial(ServiceMatcher, projection="elda", statistics=replace(plain, distortions=0 * shipped.distortions)),
    )


def motionless(walk: Walk) -> Floats:
    return np.concatenate([Signature.of_energy(image).rows for image in energy_images(walk)])


def variants() -> dict[str, Method]:
    return {
        "default": DEFAULT,
        "no network": without(("whole", "bands")),
        "no linear parts": without(SHAPES + SWINGS),
        "no pretrained encoder": without(ENCODER),
        "no motion or timing": Method(Descriptor("motionless", motionless, None), DEFAULT.fit),
        "no population scatter": unprojected(),
        "no vote": Method(SIGNATURE, score_alone),
    }


if __name__ == "__main__":
    methods = variants()
    print_rank1(measure(PROTOCOLS, methods), methods)
