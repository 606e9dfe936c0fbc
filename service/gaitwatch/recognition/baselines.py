"""The projections that the KFDA paper compares itself with, other than PCA and LDA."""

from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.validation import validate_data

from gaitwatch.arrays import Floats, Labels
from gaitwatch.recognition.projection import Projection, class_means, leading_directions, span

NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
MAX_SPAN = 100  # LPP's usual PCA step, without which it fits noise


class LPP(Projection):
    """Locality preserving projection: keeps neighbours near each other. It uses no labels."""

    def __init__(self, n_components: int = 50, n_neighbors: int = 5) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors

    def fit(self, X: Floats, y: Labels) -> Self:
        X, _ = self._training_set(X, y)
        self.mean_ = X.mean(axis=0)
        basis = span(X - self.mean_)[: min(MAX_SPAN, max(len(X) // 2, 1))]
        samples = (X - self.mean_) @ basis.T
        graph = kneighbors_graph(samples, min(self.n_neighbors, len(X) - 1), mode="distance")
        graph.data = np.exp(-(graph.data**2) / (np.mean(graph.data**2) or 1))
        weights = graph.maximum(graph.T).toarray()
        degrees = weights.sum(axis=1) + 1e-9
        directions = leading_directions(
            samples.T @ weights @ samples, (samples.T * degrees) @ samples, self.n_components
        )
        self.components_ = directions / np.linalg.norm(directions, axis=1, keepdims=True) @ basis
        return self


class DCV(Projection):
    """Discriminant common vectors: removes all within-class variation, so that each class is one point.

    With more samples than features nothing would be left; the quietest direction then remains.
    """

    def fit(self, X: Floats, y: Labels) -> Self:
        X, classes = self._training_set(X, y)
        self.mean_ = X.mean(axis=0)
        means = class_means(X, classes)
        variation = span(X - means[classes])[: X.shape[1] - 1]
        common = means - means @ variation.T @ variation
        self.components_ = span(common - common.mean(axis=0))
        return self


class TwoDirectionalPCA(Projection):
    """(2D)²PCA: PCA of the rows and of the columns of images, which arrive flattened, `rows` high.

    Each side keeps `energy` of its variance. The weighted form scales each direction by its
    eigenvalue to the power `weight_power`.
    """

    def __init__(self, rows: int = 1, energy: float = 0.95, weight_power: float = 0.0) -> None:
        self.rows = rows
        self.energy = energy
        self.weight_power = weight_power

    def fit(self, X: Floats, y: Labels) -> Self:
        X, _ = validate_data(self, X, y, dtype=np.float64)
        self.mean_ = X.mean(axis=0)
        images = (X - self.mean_).reshape(len(X), self.rows, -1)
        self.components_ = np.kron(self._directions(images.transpose(0, 2, 1)), self._directions(images))
        return self

    def _directions(self, images: Floats) -> Floats:
        lines = images.reshape(-1, images.shape[2])
        variances, directions = (each[..., ::-1] for each in eigh(lines.T @ lines))
        variances = variances.clip(1e-30)
        count = int(np.searchsorted(np.cumsum(variances), self.energy * variances.sum())) + 1
        return np.asarray((directions * (variances / variances[0]) ** self.weight_power).T[:count])


def local_binary_patterns(images: Floats) -> Floats:
    """Each inner pixel's code, 0 to 255: one bit for each of its eight neighbours that is at least as bright."""
    rows, columns = images.shape[-2:]
    centre = images[..., 1:-1, 1:-1]
    bits = [images[..., 1 + y : rows - 1 + y, 1 + x : columns - 1 + x] >= centre for y, x in NEIGHBOURS]
    return np.asarray(np.packbits(bits, axis=0)[0])
