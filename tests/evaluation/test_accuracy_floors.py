"""Rank-1, naming and false accepts on public data may not fall back."""

from statistics import fmean

import numpy as np
import pytest

from gaitwatch.evaluation.methods import METHODS
from gaitwatch.inputs import RecordingKind
from harness import naming, strangers
from harness.accuracy import measure
from harness.protocols import PROTOCOLS, Protocol, casia_a_views
from harness.sites import opened_site

pytestmark = pytest.mark.needs("data", "ffmpeg")


def rank1(protocols, *methods):
    results = measure(protocols, {name: METHODS[name] for name in methods})
    return {
        (method, protocol, condition): summary.rank1
        for protocol, found in results.items()
        for method, conditions in found.items()
        for condition, summary in conditions.items()
    }


def below(measured, floors):
    return {key: measured[key] for key, floor in floors.items() if measured[key] < floor}


def test_the_papers_methods(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "casia-a", Protocol(RecordingKind.SILHOUETTES, lambda: casia_a_views()[:6]))
    floors = {
        ("kfda-nn", "casia-a", "side"): 0.9,
        ("kfda-nn", "casia-c", "normal"): 0.95,
        ("elda-svm", "casia-a", "side"): 0.92,
        ("elda-svm", "casia-c", "normal"): 0.95,
    }
    assert below(rank1(["casia-a", "casia-c"], "kfda-nn", "elda-svm"), floors) == {}


def test_the_default_method_on_another_day():
    floors = {
        ("default", "kth-cross", scenario): floor for scenario, floor in {"d2": 0.76, "d3": 0.69, "d4": 0.85}.items()
    }
    floors |= {
        ("default", "casia-b", cover): floor for cover, floor in {"normal": 0.97, "bag": 0.9, "coat": 0.87}.items()
    }
    assert below(rank1(["kth-cross", "casia-b"], "default"), floors) == {}


@pytest.fixture(scope="module")
def site():
    with opened_site(served=False) as site:
        yield site


@pytest.mark.parametrize(
    ("case", "size", "draws", "with_sources"),
    [
        ("casia-c", 1, 6, False),
        ("casia-c", 20, 6, False),
        ("kth d4", 1, 15, False),
        ("kth, one subject in d4", 10, 15, False),
        ("kth d3", 10, 15, True),  # three people in the same long coat
    ],
)
def test_strangers_accepted(site, case, size, draws, with_sources):
    result = strangers.run_case(site, strangers.CASES[case], size, with_sources, draws)
    assert all(result.accepted(task, far) <= far for task in ("verify", "identify") for far in strangers.FARS)
    if case == "casia-c":
        assert fmean(result.genuine["fn0[23]", "identify"]) >= 0.93


def test_people_are_named_on_another_day_and_more_days_do_no_harm(site):
    tallies, more_days = naming.kth_open(site, draws=30), naming.kth_more_days(site, with_sources=True)
    for task, floor in {"verify": 0.54, "identify": 0.34, "four passes": 0.44}.items():
        own = [tally for (_, each), tally in tallies.items() if each == task]
        assert fmean(tally.rate for tally in own) >= floor
        assert 0.03 <= fmean(tally.accepted(0.1) for tally in own) <= 0.1
    assert min(np.mean(list(more_days.values()), axis=0)) >= 0.86
