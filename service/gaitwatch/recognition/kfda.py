"""Regularised kernel Fisher discriminant analysis."""

from typing import Self

import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels

from gaitwatch.arrays import Floats, Labels
from gaitwatch.recognition.elda import between_scatter
from gaitwatch.recognition.projection import Projection, class_means, leading_directions


class KFDA(Projection):
    """Maximises αᵀMα / αᵀ(L + μI)α, where M and L are the scatters of the kernel matrix's rows.

    `kernel` is any that scikit-learn names. The Gaussian's squared width is `width` times the mean
    squared distance between samples. μ is `regularisation` times L's mean eigenvalue.
    """

    def __init__(
        self, n_components: int | None = None, kernel: str = "rbf", width: float = 4.0, regularisation: float = 0.01
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.width = width
        self.regularisation = regularisation

    def fit(self, X: Floats, y: Labels) -> Self:
        X, classes = self._training_set(X, y)
        self.samples_ = X
        self.gamma_ = 1 / (2 * self.width * X.var(axis=0).sum() or 1)
        gram = self._kernel_rows(X)
        self.mean_ = gram.mean(axis=0)

        means = class_means(gram, classes)
        priors = np.bincount(classes) / len(X)
        residuals = gram - means[classes]
        within = residuals.T @ residuals / len(X)
        spread = np.trace(within) / len(X)
        within += self.regularisation * (spread if spread > 1e-20 else 1) * np.eye(len(X))
        count = min(self.n_components or len(priors), len(priors) - 1)
        self.components_ = leading_directions(between_scatter(means, priors), within, count)
        return self

    def project(self, X: Floats) -> Floats:
        return np.asarray((self._kernel_rows(X) - self.mean_) @ self.components_.T)

    def _kernel_rows(self, X: Floats) -> Floats:
        return np.asarray(pairwise_kernels(X, self.samples_, metric=self.kernel, filter_params=True, gamma=self.gamma_))
