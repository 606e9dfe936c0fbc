"""Linear discriminant analysis with Euclidean-norm weights (ELDA), and plain LDA beside it."""

from typing import Self

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import gen_batches

from gaitwatch.arrays import Floats, Labels
from gaitwatch.recognition.projection import Projection, class_means, leading_directions, span

CLASSES_AT_ONCE = 512  # bounds the memory for pairs of classes
SAME_MEAN = 1e-6  # of the largest distance


def within_scatter(X: Floats, classes: Labels) -> Floats:
    """Equation 8: Σᵢ Σⱼ P(i) (dᵢⱼ − uᵢ)(dᵢⱼ − uᵢ)ᵀ."""
    priors = np.bincount(classes) / len(classes)
    residuals = X - class_means(X, classes)[classes]
    return np.asarray((residuals.T * priors[classes]) @ residuals)


def between_scatter(means: Floats, priors: Floats) -> Floats:
    """Equation 5: Σᵢ P(i) (uᵢ − u)(uᵢ − u)ᵀ."""
    offsets = means - priors @ means
    return np.asarray((offsets.T * priors) @ offsets)


def weighted_between_scatter(means: Floats, priors: Floats) -> Floats:
    """Equations 9 and 10: Σᵢ<ⱼ P(i) P(j) (uᵢ − uⱼ)(uᵢ − uⱼ)ᵀ / ‖uᵢ − uⱼ‖."""
    scatter = np.zeros((means.shape[1],) * 2)
    for some in gen_batches(len(means), CLASSES_AT_ONCE):
        distances = euclidean_distances(means[some], means)
        distances[distances <= SAME_MEAN * distances.max()] = np.inf
        weights = priors[some, None] * priors / distances
        scatter += means[some].T @ (weights.sum(axis=1)[:, None] * means[some] - weights @ means)
    return np.asarray((scatter + scatter.T) / 2)


class ELDA(Projection):
    """Keeps near classes apart, where LDA spends its directions on classes that are far apart anyway.

    `shrinkage`, from 0 to 1, moves the within-class scatter towards a multiple of the identity, which
    keeps it invertible. The output has about unit spread within a class, and at most c − 1 components.
    """

    _between_scatter = staticmethod(weighted_between_scatter)

    def __init__(self, n_components: int = 22, shrinkage: float = 0.01) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def fit(self, X: Floats, y: Labels) -> Self:
        X, classes = self._training_set(X, y)
        self.mean_ = X.mean(axis=0)
        basis = span(X - self.mean_)  # no direction outside it tells samples apart
        if not len(basis):  # all the samples are the same
            self.components_ = np.eye(1, X.shape[1])
            return self
        samples = (X - self.mean_) @ basis.T
        priors = np.bincount(classes) / len(classes)

        within = within_scatter(samples, classes) / priors[classes].sum()
        spread = np.trace(within) / X.shape[1]
        within = (1 - self.shrinkage) * within + self.shrinkage * (spread if spread > 1e-20 else 1) * np.eye(len(basis))
        between = self._between_scatter(class_means(samples, classes), priors)
        count = min(self.n_components, len(priors) - 1)
        self.components_ = leading_directions(between, within, count) @ basis
        return self


class LDA(ELDA):
    """The paper's baseline: ELDA without the distance weights."""

    _between_scatter = staticmethod(between_scatter)
