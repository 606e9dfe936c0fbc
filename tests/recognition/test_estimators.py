from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from gaitwatch.recognition import elda
from gaitwatch.recognition.baselines import DCV, LPP, TwoDirectionalPCA, local_binary_patterns
from gaitwatch.recognition.classifiers import NearestExemplar, NearestNeighbour, OneVsOneSVM
from gaitwatch.recognition.elda import ELDA, LDA
from gaitwatch.recognition.kfda import KFDA

SEEDS, CLASS_SIZES = st.integers(0, 10_000), st.lists(st.integers(4, 9), min_size=2, max_size=6)


def blobs(seed, sizes, features=5):
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.normal(size=(len(classes), features)) * rng.uniform(0.5, 2, features)
    return 2 * rng.normal(size=(len(sizes), features))[classes] + noise, classes


@parametrize_with_checks(
    [ELDA(), LDA(), KFDA(), LPP(), DCV(), TwoDirectionalPCA(), OneVsOneSVM(), NearestNeighbour(), NearestExemplar()]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(SEEDS, CLASS_SIZES)
def test_scatter_matrices_equal_the_papers_sums(seed, sizes):
    X, classes = blobs(seed, sizes)
    means, priors = np.array([X[classes == c].mean(axis=0) for c in range(len(sizes))]), np.array(sizes) / len(X)

    def outer(vector):
        return np.outer(vector, vector)

    within = sum(priors[c] * outer(x - means[c]) for x, c in zip(X, classes, strict=True))
    between = sum(prior * outer(mean - X.mean(axis=0)) for mean, prior in zip(means, priors, strict=True))
    weighted = sum(
        priors[i] * priors[j] * outer(means[i] - means[j]) / np.linalg.norm(means[i] - means[j])
        for i, j in combinations(range(len(sizes)), 2)
    )
    np.testing.assert_allclose(elda.within_scatter(X, classes), within, atol=1e-9)
    np.testing.assert_allclose(elda.between_scatter(means, priors), between, atol=1e-9)
    np.testing.assert_allclose(elda.weighted_between_scatter(means, priors), weighted, atol=1e-9)


def test_weighted_scatter_is_the_same_in_batches(monkeypatch):
    means, priors = np.random.default_rng(0).normal(size=(11, 4)), np.full(11, 1 / 11)
    whole = elda.weighted_between_scatter(means, priors)
    monkeypatch.setattr(elda, "CLASSES_AT_ONCE", 3)
    np.testing.assert_allclose(elda.weighted_between_scatter(means, priors), whole)


@pytest.mark.parametrize("far_class", [(0.5, 5.5), (1, 7), (2, 10)])
def test_elda_keeps_three_near_classes_apart_where_lda_follows_the_far_one(far_class):
    centres, classes = np.array([(-3, 0), (0, 0), (3, 0), far_class]), np.repeat(np.arange(4), 1000)
    X = centres[classes] + np.random.default_rng(0).normal(0, 0.7, (len(classes), 2))
    near = classes < 3

    def errors_on_near_classes(projection):
        line = projection.fit_transform(X, classes)[near]
        return 1 - NearestExemplar().fit(line, classes[near]).score(line, classes[near])

    assert errors_on_near_classes(ELDA(1, shrinkage=0)) < 0.95 * errors_on_near_classes(LDA(1, shrinkage=0))


@given(SEEDS, st.integers(2, 5))
def test_with_all_directions_elda_lda_and_linear_kfda_span_one_space(seed, count):
    X, classes = blobs(seed, [12] * count)
    reference = LinearDiscriminantAnalysis().fit(X, classes).transform(X)
    for projection in (ELDA(shrinkage=0), LDA(shrinkage=0), KFDA(kernel="linear", regularisation=1e-7)):
        projected = projection.fit_transform(X, classes)
        assert projected.shape[1] == count - 1
        assert subspace_angles(projected, reference).max() < 1e-3


@given(SEEDS)
def test_linear_kfda_gives_the_directions_of_lda_in_order(seed):
    X, classes = blobs(seed, [15] * 4)
    kernel, plain = KFDA(kernel="linear", regularisation=1e-8), LDA(shrinkage=0)
    np.testing.assert_allclose(abs(kernel.fit_transform(X, classes)), abs(plain.fit_transform(X, classes)), atol=0.01)


def test_gaussian_kfda_separates_rings_that_no_line_can():
    angles, classes = np.linspace(0, 40, 200), np.arange(200) % 2
    X = (1 + classes[:, None]) * np.column_stack([np.cos(angles), np.sin(angles)])
    scores = [
        NearestExemplar().fit(line, classes).score(line, classes)
        for line in (KFDA().fit_transform(X, classes), LDA().fit_transform(X, classes))
    ]
    assert scores[0] == 1 and scores[1] < 0.6


@given(SEEDS, CLASS_SIZES, st.sampled_from(["linear", "rbf", "poly"]))
def test_votes_elect_whom_scikit_learn_predicts(seed, sizes, kernel):
    X, classes = blobs(seed, sizes)
    probes, ours = blobs(seed + 1, [30])[0], OneVsOneSVM(kernel).fit(X, classes)
    np.testing.assert_array_equal(ours.predict(probes), SVC(kernel=kernel, coef0=1).fit(X, classes).predict(probes))
    assert set(ours.class_scores(probes).sum(axis=1)) == {len(sizes) * (len(sizes) - 1) // 2}


@given(SEEDS, CLASS_SIZES)
def test_dcv_maps_each_class_to_one_point(seed, sizes):
    X, classes = blobs(seed, sizes, features=80)
    projected = DCV().fit_transform(X, classes)
    assert projected.shape[1] == len(sizes) - 1
    assert all(np.ptp(projected[classes == c], axis=0).max() < 1e-6 for c in set(classes))


def test_lpp_keeps_two_long_clusters_apart_where_pca_would_not():
    rng, classes = np.random.default_rng(0), np.arange(200) % 2
    X = np.column_stack([rng.uniform(-5, 5, 200), 2 * classes + rng.normal(0, 0.005, 200)])
    line = LPP(n_components=1).fit_transform(X, classes)
    assert NearestExemplar().fit(line, classes).score(line, classes) == 1


def test_two_directional_pca_keeps_distances_when_it_keeps_everything():
    X, classes = blobs(0, [20, 20], features=12)
    projected = TwoDirectionalPCA(rows=3, energy=1).fit_transform(X, classes)
    np.testing.assert_allclose(
        np.linalg.norm(projected[1:] - projected[0], axis=1), np.linalg.norm(X[1:] - X[0], axis=1)
    )
    assert TwoDirectionalPCA(rows=3, energy=0.5).fit_transform(X, classes).shape[1] < 12


def test_a_local_binary_pattern_reads_clockwise_from_the_top_left():
    assert local_binary_patterns(np.array([[9, 0, 0], [5, 5, 0], [0, 0, 7]])).tolist() == [[0b10001001]]


def test_elda_takes_samples_that_are_all_the_same():
    assert not ELDA().fit_transform(np.ones((3, 5)), [0, 1, 2]).any()
