"""Every method that can be evaluated: a descriptor of walks, and a matcher over it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from gaitwatch.arrays import Floats
from gaitwatch.embedding.signature import Signature
from gaitwatch.evaluation.matchers import Enrolled, Matcher, PaperMatcher, ServiceMatcher
from gaitwatch.gait import canvas
from gaitwatch.gait.contour import contour_trajectory
from gaitwatch.gait.energy import energy_images, natural_cycle_images, with_legs
from gaitwatch.gait.walk import Walk
from gaitwatch.inputs import RecordingKind
from gaitwatch.recognition.baselines import DCV, LPP, TwoDirectionalPCA, local_binary_patterns
from gaitwatch.recognition.classifiers import NearestExemplar, NearestNeighbour, OneVsOneSVM, ScoringClassifier
from gaitwatch.recognition.elda import ELDA, LDA
from gaitwatch.recognition.kfda import KFDA


@dataclass(frozen=True, eq=False)
class Descriptor:
    """A way to turn a walk into (samples, features)."""

    name: str
    of_walk: Callable[[Walk], Floats]
    of_energy: Callable[[Floats], Floats] | None  # None if it needs the frames

    # Compared by name, since descriptors come back from other processes as copies.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Descriptor) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True)
class Method:
    """A descriptor, and how to fit a matcher on it."""

    descriptor: Descriptor
    fit: Callable[[Enrolled], Matcher]

    def applies_to(self, recording_kind: RecordingKind) -> bool:
        return recording_kind is not RecordingKind.ENERGY or self.descriptor.of_energy is not None


def _flat(images: Floats) -> Floats:
    return images.reshape(len(images), -1)


def _patterns(images: Floats) -> Floats:
    return _flat(local_binary_patterns((images * 255).round())) / np.float32(255)


def _from_images(name: str, images: Callable[[Walk], Floats], features: Callable[[Floats], Floats]) -> Descriptor:
    return Descriptor(name, lambda walk: features(images(walk)), lambda image: features(image[None]))


SIGNATURE = Descriptor("signature", lambda walk: Signature.of(walk).rows, lambda image: Signature.of_energy(image).rows)
CONTOUR = Descriptor("contour", contour_trajectory, None)
ENERGY = _from_images("energy", energy_images, _flat)
PATTERNS = _from_images("patterns", energy_images, _patterns)
NATURAL_CYCLE = _from_images("natural cycle", natural_cycle_images, with_legs)


def _paper(descriptor: Descriptor, projection: Any, classifier: ScoringClassifier) -> Method:
    return Method(descriptor, partial(PaperMatcher, projection=projection, classifier=classifier))


CONTOUR_SHRINKAGE = 0.003
ENERGY_SHRINKAGE = 0.5  # there are far fewer energy images than pixels
ALL_DIRECTIONS = 10_000

METHODS = {
    "default": Method(SIGNATURE, partial(ServiceMatcher, projection="elda")),
    "default-kfda": Method(SIGNATURE, partial(ServiceMatcher, projection="kfda")),
    "elda-svm": _paper(CONTOUR, ELDA(shrinkage=CONTOUR_SHRINKAGE), OneVsOneSVM()),
    "elda-svm-gaussian": _paper(CONTOUR, ELDA(shrinkage=CONTOUR_SHRINKAGE), OneVsOneSVM("rbf")),
    "elda-svm-polynomial": _paper(CONTOUR, ELDA(shrinkage=CONTOUR_SHRINKAGE), OneVsOneSVM("poly")),
    "lda-svm": _paper(CONTOUR, LDA(shrinkage=CONTOUR_SHRINKAGE), OneVsOneSVM()),
    "elda-exemplar": _paper(CONTOUR, ELDA(shrinkage=CONTOUR_SHRINKAGE), NearestExemplar()),
    "lda-exemplar": _paper(CONTOUR, LDA(shrinkage=CONTOUR_SHRINKAGE), NearestExemplar()),
    "kfda-nn": _paper(NATURAL_CYCLE, KFDA(), NearestNeighbour()),
    "pca-nn": _paper(ENERGY, PCA(0.95, svd_solver="full"), NearestNeighbour()),
    "lda-nn": _paper(ENERGY, LDA(ALL_DIRECTIONS, ENERGY_SHRINKAGE), NearestNeighbour()),
    "lpp-nn": _paper(ENERGY, LPP(), NearestNeighbour()),
    "dcv-nn": _paper(ENERGY, DCV(), NearestNeighbour()),
    "lbp-dcv-nn": _paper(PATTERNS, DCV(), NearestNeighbour()),
    "2d2pca-nn": _paper(ENERGY, TwoDirectionalPCA(canvas.ROWS), NearestNeighbour()),
    "w2d2pca-nn": _paper(ENERGY, TwoDirectionalPCA(canvas.ROWS, weight_power=0.1), NearestNeighbour()),
}
