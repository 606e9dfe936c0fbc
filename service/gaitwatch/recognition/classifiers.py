"""The papers' classifiers. `class_scores` is (samples, classes), and higher is more alike."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gaitwatch.arrays import Floats, Labels
from gaitwatch.recognition.projection import class_means


def count_votes(margins: Floats, classes: int) -> Floats:
    """(samples, pairs) to (samples, classes). Pairs run (0, 1), (0, 2), …; a positive margin is for the first."""
    first, second = np.triu_indices(classes, 1)
    winners = np.where(margins > 0, first, second) + classes * np.arange(len(margins))[:, None]
    return np.bincount(winners.ravel(), minlength=len(margins) * classes).reshape(-1, classes)


class ScoringClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that scores every class, so that candidates can be ranked."""

    classes_: Labels

    def fit(self, X: Floats, y: Labels) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self._learn(X, classes)
        return self

    def class_scores(self, X: Floats) -> Floats:
        check_is_fitted(self)
        return self._score(validate_data(self, X, reset=False, dtype=np.float64))

    def trajectory_scores(self, X: Floats) -> Floats:
        """One score per class for all the samples of one walk."""
        return np.asarray(self.class_scores(X).mean(axis=0))

    def predict(self, X: Floats) -> Labels:
        best = self.class_scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _learn(self, X: Floats, classes: Labels) -> None:
        raise NotImplementedError

    def _score(self, X: Floats) -> Floats:
        raise NotImplementedError


class OneVsOneSVM(ScoringClassifier):
    """One machine for each pair of classes; a class's score is the number that vote for it."""

    def __init__(self, kernel: str = "linear", C: float = 1.0) -> None:
        self.kernel = kernel
        self.C = C

    def trajectory_scores(self, X: Floats) -> Floats:
        """The share of the trajectory's points that each class wins. The machines' own votes break ties."""
        votes = self.class_scores(X)
        wins = np.bincount(votes.argmax(axis=1), minlength=votes.shape[1])
        return np.asarray((wins + votes.mean(axis=0) / votes.shape[1]) / len(X))

    def _learn(self, X: Floats, classes: Labels) -> None:
        self.machines_ = SVC(C=self.C, kernel=self.kernel, coef0=1, decision_function_shape="ovo").fit(X, classes)

    def _score(self, X: Floats) -> Floats:
        margins = self.machines_.decision_function(X)
        # With two classes, scikit-learn turns the sign round.
        return count_votes(margins if margins.ndim == 2 else -margins[:, None], len(self.classes_))


class NearestNeighbour(ScoringClassifier):
    """A class's score is minus the distance to its nearest sample."""

    def _learn(self, X: Floats, classes: Labels) -> None:
        order = np.argsort(classes, kind="stable")
        self.samples_ = X[order]
        self.starts_ = np.searchsorted(classes[order], np.arange(len(self.classes_)))

    def _score(self, X: Floats) -> Floats:
        return np.asarray(-np.minimum.reduceat(euclidean_distances(X, self.samples_), self.starts_, axis=1))


class NearestExemplar(NearestNeighbour):
    """A class's exemplar is its mean, and a walk is compared by the mean of its trajectory."""

    def _learn(self, X: Floats, classes: Labels) -> None:
        super()._learn(class_means(X, classes), np.arange(len(self.classes_)))

    def trajectory_scores(self, X: Floats) -> Floats:
        return super().trajectory_scores(X.mean(axis=0, keepdims=True))
