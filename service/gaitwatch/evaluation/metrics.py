"""Plain functions of ranks and scores. Higher is more alike, and a score at the threshold is accepted."""

import numpy as np

from gaitwatch.arrays import Flags, Floats, Labels

RESAMPLES = 2000


def cumulative_match(ranks: Floats, depth: int) -> Floats:
    """The share of probes whose subject is among the first 1, 2, … `depth` candidates."""
    return np.asarray(np.searchsorted(np.sort(ranks), np.arange(1, depth + 1), side="right") / len(ranks))


def error_rates(genuine: Floats, impostor: Floats) -> tuple[Floats, Floats, Floats]:
    """Rising thresholds, and the FAR and FRR at each. A genuine score of −∞ is always rejected."""
    scores = np.concatenate([genuine, impostor])
    thresholds = np.append(np.unique(scores[np.isfinite(scores)]), np.inf)
    frr = np.searchsorted(np.sort(genuine), thresholds) / len(genuine)
    if not len(impostor):
        return thresholds, np.zeros(len(thresholds)), frr
    far = 1 - np.searchsorted(np.sort(impostor), thresholds) / len(impostor)
    return thresholds, far, frr


def equal_error_rate(genuine: Floats, impostor: Floats) -> float:
    """Where FAR and FRR cross, on the straight line between the thresholds on either side."""
    _, far, frr = error_rates(genuine, impostor)
    return float(np.interp(0, frr - far, frr))


def threshold_for(impostor: Floats, far: float) -> float:
    """The lowest threshold that accepts at most the share `far` of these scores."""
    return float(np.nextafter(np.sort(impostor)[::-1][int(far * len(impostor))], np.inf))


def interval_over_subjects(outcomes: Flags, subjects: Labels) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean. Whole subjects are drawn, since one's probes are not independent."""
    _, owners = np.unique(subjects, return_inverse=True)
    hits = np.bincount(owners, outcomes)
    counts = np.bincount(owners)
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.quantile(hits[draws].sum(axis=1) / counts[draws].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)
