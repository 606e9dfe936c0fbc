"""What the supervised projections have in common."""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from gaitwatch.arrays import Floats, Labels

RANK_TOLERANCE = 1e-10  # of the largest eigenvalue


class Projection(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Once fitted, `transform` maps (samples, features) to (samples, components)."""

    mean_: Floats
    components_: Floats  # (components, features)

    def transform(self, X: Floats) -> Floats:
        check_is_fitted(self)
        return self.project(validate_data(self, X, reset=False, dtype=np.float64))

    def project(self, X: Floats) -> Floats:
        """`transform` without the input checks, which cost far more than one walk's projection."""
        return np.asarray((X - self.mean_) @ self.components_.T)

    def _training_set(self, X: Floats, y: Labels) -> tuple[Floats, Labels]:
        """The samples, and their classes numbered from 0."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        if (kind := type_of_target(y, raise_unknown=True)) not in ("binary", "multiclass"):
            raise ValueError(f"Unknown label type: {kind}. Give one class per sample.")
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"{type(self).__name__} needs two classes or more; got 1 class.")
        return X, classes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def class_means(X: Floats, classes: Labels) -> Floats:
    sums = np.zeros((classes.max() + 1, X.shape[1]))
    np.add.at(sums, classes, X)
    return np.asarray(sums / np.bincount(classes)[:, None])


def span(X: Floats) -> Floats:
    """An orthonormal basis of X's rows, (rank, features), strongest first."""
    wide = X.shape[0] < X.shape[1]
    energies, vectors = eigh(X @ X.T if wide else X.T @ X)
    kept = np.flatnonzero(energies > RANK_TOLERANCE * energies[-1])[::-1]
    return np.asarray((vectors[:, kept] / np.sqrt(energies[kept])).T @ X if wide else vectors[:, kept].T)


def leading_directions(gain: Floats, cost: Floats, count: int) -> Floats:
    """The `count` best solutions w of gain·w = λ·cost·w, as rows with wᵀ·cost·w = 1."""
    directions = eigh(gain, cost)[1][:, ::-1][:, :count].T
    largest = np.abs(directions).argmax(axis=1)
    return np.asarray(directions * np.sign(directions[np.arange(len(directions)), largest])[:, None])
