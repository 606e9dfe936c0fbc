"""Trials to figures. Every rate is a fraction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from gaitwatch.errors import InputError
from gaitwatch.evaluation import metrics
from gaitwatch.evaluation.experiment import Trial, Trials

MATCH_DEPTH = 20
CURVE_POINTS = 200
OPEN_SET_FARS = (0.1, 0.01)


@dataclass(frozen=True)
class ErrorCurve:
    """The false-accept and false-reject rates at rising thresholds."""

    threshold: list[float]
    far: list[float]
    frr: list[float]


@dataclass(frozen=True)
class OpenSetRate:
    """At the threshold that lets this share of the strangers match anyone."""

    far: float
    identified: float
    strangers: int


@dataclass(frozen=True)
class ServiceRates:
    """At the service's own thresholds for a false-accept rate of 1%."""

    named: float
    verified: float
    strangers_matched: float | None  # against half of the subjects; None if there are too few to halve


@dataclass(frozen=True)
class Summary:
    """One method's figures, overall or under one condition."""

    probes: int
    rank1: float
    rank5: float
    eer: float
    rank1_interval: tuple[float, float]
    rank5_interval: tuple[float, float]
    failed_to_acquire: float
    ms_per_probe: float | None
    service: ServiceRates | None  # None for a method that has no thresholds
    open_set: list[OpenSetRate]
    cumulative_match: list[float]
    errors: ErrorCurve
    conditions: dict[str, "Summary"] = field(default_factory=dict)


def summarise(trials: Trials) -> Summary:
    if not any(trial.enrolled for trial in trials.closed):
        raise InputError("no_probes", "No probe belongs to an enrolled subject. Check the globs.")
    names = dict.fromkeys(trial.condition for trial in trials.closed if trial.enrolled)
    conditions = {name: _summary(trials, name.__eq__, {}) for name in names} if len(names) > 1 else {}
    return _summary(trials, lambda _: True, conditions)


def _summary(trials: Trials, wanted: Callable[[str], bool], conditions: dict[str, Summary]) -> Summary:
    closed = [trial for trial in trials.closed if wanted(trial.condition)]
    halved = [trial for trial in trials.halved if wanted(trial.condition)]
    own = [trial for trial in closed if trial.enrolled]
    ranks = np.array([trial.rank for trial in own])
    subjects = np.array([trial.subject for trial in own])
    genuine = np.array([trial.genuine for trial in own])
    impostor = np.concatenate([trial.impostors for trial in closed])
    seconds = [trial.seconds for trial in own if trial.seconds is not None]
    thresholds, far, frr = (each[:-1] for each in metrics.error_rates(genuine, impostor))
    # Dense at the strict end, where operators work.
    from_end = np.geomspace(1, len(thresholds) or 1, CURVE_POINTS).astype(int)
    shown = np.unique(len(thresholds) - from_end)[: len(thresholds)]
    depth = min(MATCH_DEPTH, 1 + max(len(trial.impostors) for trial in own))
    return Summary(
        probes=len(own),
        rank1=float(np.mean(ranks <= 1)),
        rank5=float(np.mean(ranks <= 5)),
        eer=metrics.equal_error_rate(genuine, impostor),
        rank1_interval=metrics.interval_over_subjects(ranks <= 1, subjects),
        rank5_interval=metrics.interval_over_subjects(ranks <= 5, subjects),
        failed_to_acquire=1 - len(seconds) / len(own),
        ms_per_probe=1000 * float(np.mean(seconds)) if seconds else None,
        service=_decided(own, halved),
        open_set=_open_set(halved),
        cumulative_match=metrics.cumulative_match(ranks, depth).tolist(),
        errors=ErrorCurve(thresholds[shown].tolist(), far[shown].tolist(), frr[shown].tolist()),
        conditions=conditions,
    )


def _decided(own: Sequence[Trial], halved: Sequence[Trial]) -> ServiceRates | None:
    if all(trial.matched is None for trial in own):
        return None
    strangers = [trial.matched for trial in halved if not trial.enrolled and trial.matched is not None]
    return ServiceRates(
        named=fmean(bool(trial.matched) and trial.rank == 1 for trial in own),
        verified=fmean(bool(trial.verified) for trial in own),
        strangers_matched=fmean(strangers) if strangers else None,
    )


def _open_set(trials: Sequence[Trial]) -> list[OpenSetRate]:
    strangers = np.array([trial.best for trial in trials if not trial.enrolled and trial.seconds is not None])
    named = np.array([trial.best if trial.rank == 1 else -np.inf for trial in trials if trial.enrolled])
    if not len(strangers) or not len(named):
        return []
    thresholds = {far: metrics.threshold_for(strangers, far) for far in OPEN_SET_FARS}
    return [OpenSetRate(far, float(np.mean(named >= at)), len(strangers)) for far, at in thresholds.items()]
