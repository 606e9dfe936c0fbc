"""Every method that can be evaluated: a descriptor of walks, and a matcher over it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA

from gaitwatch.arrays import Floats
from gaitwatch.gait import canvas
from gaitwatch.gait.contour import contour_trajectory
from gaitwatch.gait.energy import energy_images, natural_cycle_images, with_legs
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.walk import Walk
from gaitwatch.inputs import Material
from gaitwatch.recognition.baselines import DCV, LPP, TwoDirectionalPCA, local_binary_patterns
from gaitwatch.recognition.classifiers import NearestExemplar, NearestNeighbour, OneVsOneSVM, ScoringClassifier
from gaitwatch.recognition.elda import ELDA, LDA
from gaitwatch.recognition.kfda import KFDA
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.vote import ProjectionName

Enrolled = Mapping[str, Sequence[Floats]]  # each subject's walks; a walk is (samples, features)


@dataclass(frozen=True, eq=False)
class Descriptor:
    name: str
    of_walk: Callable[[Walk], Floats]
    of_energy: Callable[[Floats], Floats] | None  # None if it needs the frames

    # Compared by name, since descriptors come back from other processes as copies.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Descriptor) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Matcher(Protocol):
    def __call__(self, probe: Floats) -> Mapping[str, float]:
        """Every enrolled subject's score, in the order of the method's preference."""


@dataclass(frozen=True)
class Method:
    descriptor: Descriptor
    fit: Callable[[Enrolled], Matcher]

    def applies_to(self, material: Material) -> bool:
        return material is not Material.ENERGY or self.descriptor.of_energy is not None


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


def service_matcher(enrolled: Enrolled, projection: ProjectionName) -> Matcher:
    subjects = {subject: [Signature(rows) for rows in walks] for subject, walks in enrolled.items()}
    recogniser = Recogniser.fit(subjects, [], projection)
    return lambda probe: dict(recogniser.rank(Signature(probe), top=len(subjects)))


def paper_matcher(enrolled: Enrolled, projection: Any, classifier: ScoringClassifier) -> Matcher:
    samples = np.concatenate([walk for walks in enrolled.values() for walk in walks])
    subjects = [subject for subject, walks in enrolled.items() for walk in walks for _ in walk]
    projection = clone(projection).fit(samples, subjects)
    classifier = clone(classifier).fit(projection.transform(samples), subjects)

    def match(probe: Floats) -> Mapping[str, float]:
        scores = classifier.trajectory_scores(projection.transform(probe))
        return {str(classifier.classes_[index]): float(scores[index]) for index in np.argsort(-scores, kind="stable")}

    return match


def _paper(descriptor: Descriptor, projection: Any, classifier: ScoringClassifier) -> Method:
    return Method(descriptor, partial(paper_matcher, projection=projection, classifier=classifier))


CONTOUR_SHRINKAGE = 0.003
ENERGY_SHRINKAGE = 0.5  # there are far fewer energy images than pixels
ALL_DIRECTIONS = 10_000

METHODS = {
    "default": Method(SIGNATURE, partial(service_matcher, projection="elda")),
    "default-kfda": Method(SIGNATURE, partial(service_matcher, projection="kfda")),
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
