"""What each part of the default method is worth: python -m benchmarks.ablation"""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.accuracy import measure, print_rank1
from gaitwatch.arrays import Floats
from gaitwatch.evaluation.methods import METHODS, SIGNATURE, Descriptor, Enrolled, Matcher, Method
from gaitwatch.gait.contour import contour_trajectory
from gaitwatch.gait.energy import energy_images
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.walk import Walk
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.weights import network

PROTOCOLS = ("kth-cross", "casia-a", "casia-c", "casia-b", "casia-b-views")
SHAPES, SWINGS = ("head", "chest", "hips", "legs", "body"), ("arm swing", "leg swing")
DEFAULT = METHODS["default"]


def without(enrolled: Enrolled, parts: tuple[str, ...]) -> Matcher:
    layout: Mapping[str, int] = json.loads(network("population").get_modelmeta().custom_metadata_map["layout"])
    kept = np.concatenate([[True], *([name not in parts] * size for name, size in layout.items())])
    match = DEFAULT.fit({subject: [walk[:, kept] for walk in walks] for subject, walks in enrolled.items()})
    return lambda probe: match(probe[:, kept])


def score_alone(enrolled: Enrolled) -> Matcher:
    subjects = {subject: [Signature(rows) for rows in walks] for subject, walks in enrolled.items()}
    recogniser = replace(Recogniser.fit(subjects, []), vote=None)
    return lambda probe: dict(recogniser.rank(Signature(probe), len(subjects)))


def motionless(walk: Walk) -> Floats:
    return np.concatenate([Signature.of_energy(image).rows for image in energy_images(walk)])


def with_contour(walk: Walk) -> Floats:
    rows, contour = Signature.of(walk).rows, contour_trajectory(walk).mean(axis=0)
    contour = (contour - contour.mean()) / np.linalg.norm(contour - contour.mean())
    return np.column_stack([rows, np.tile(contour, (len(rows), 1))]).astype(np.float32)


VARIANTS = {
    "default": DEFAULT,
    "linear parts alone": Method(SIGNATURE, partial(without, parts=("whole", "bands"))),
    "network alone": Method(SIGNATURE, partial(without, parts=SHAPES + SWINGS)),
    "no whole-body output": Method(SIGNATURE, partial(without, parts=("whole",))),
    "no band outputs": Method(SIGNATURE, partial(without, parts=("bands",))),
    "no linear shape parts": Method(SIGNATURE, partial(without, parts=SHAPES)),
    "no linear swing parts": Method(SIGNATURE, partial(without, parts=SWINGS)),
    "no motion or timing": Method(Descriptor("motionless", motionless, None), DEFAULT.fit),
    "no ELDA and vote": Method(SIGNATURE, score_alone),
    "contour signal added": Method(Descriptor("with contour", with_contour, None), DEFAULT.fit),
}

if __name__ == "__main__":
    print_rank1(measure(PROTOCOLS, VARIANTS), VARIANTS)
