"""Rank-1 and false accepts on public data may not fall back."""

import pytest

from benchmarks import strangers
from benchmarks.accuracy import measure
from benchmarks.protocols import PROTOCOLS, Protocol, casia_a_views
from gaitwatch.evaluation.methods import METHODS
from gaitwatch.inputs import Material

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
    monkeypatch.setitem(PROTOCOLS, "casia-a", Protocol(Material.SILHOUETTES, lambda: casia_a_views()[:6]))
    floors = {
        ("kfda-nn", "casia-a", "side"): 0.9,
        ("kfda-nn", "casia-c", "normal"): 0.9,
        ("elda-svm", "casia-a", "side"): 0.85,
        ("elda-svm", "casia-c", "normal"): 0.93,
    }
    assert below(rank1(["casia-a", "casia-c"], "kfda-nn", "elda-svm"), floors) == {}


def test_the_default_method_on_another_day():
    floors = {
        ("default", "kth-cross", scenario): floor for scenario, floor in {"d2": 0.72, "d3": 0.58, "d4": 0.78}.items()
    }
    floors |= {
        ("default", "casia-b", cover): floor for cover, floor in {"normal": 0.97, "bag": 0.72, "coat": 0.52}.items()
    }
    assert below(rank1(["kth-cross", "casia-b"], "default"), floors) == {}


def test_the_false_accept_rate_holds_on_real_strangers():
    footage = strangers.read_footage(["casia-c"])["casia-c"]
    for size, verified in ((1, 0.8), (20, 0.97)):
        tallies = strangers.run_case(footage, strangers.CASES["casia-c"], size, shipped={})
        assert all(tally.rate <= far for (who, _, far), tally in tallies.items() if who == "strangers")
        assert tallies["fn0[23]", "verify", 0.01].rate >= verified
    assert tallies["fn0[23]", "identify", 0.01].rate >= 0.9
