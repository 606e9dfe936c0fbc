from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.service import wait_for
from gaitwatch.gait.observation import Observation, Outlines
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.views import View
from gaitwatch.recognition import vote
from gaitwatch.recognition.calibration import SHIPPED, Calibration, impostor_scores
from gaitwatch.recognition.classifiers import OneVsOneSVM
from gaitwatch.recognition.curves import confusable_pairs, operating_points
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.templates import Templates, walk_vector
from gaitwatch.settings import Settings
from gaitwatch.site import gallery as gallery_module
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import SubjectStore
from tests import rendered
from tests.site_parts import enrol

FEATURES = 48


def made_up(person, day, noise=0.3, view_deg=0, camera=0):
    """A signature with the usual likeness between people, for tests of the arithmetic alone."""
    own, today, lens = (
        np.random.default_rng(seed).normal(size=FEATURES) for seed in ([person], [person, day + 1], [0, 0, camera + 1])
    )
    lens = (lens - lens.mean()) / lens.std()  # so that people are equally alike on every camera
    return Signature(np.float32([[view_deg, *(0.7 * np.ones(FEATURES) + own + noise * today + 0.5 * lens)]]))


def gallery(size, **how):
    return {f"{person:03d}": [made_up(person, day, **how) for day in range(3)] for person in range(size)}


@cache
def fitted(size):
    return Recogniser.fit(gallery(size), [])


@pytest.mark.parametrize("projection", ["elda", "kfda"])
@pytest.mark.parametrize("size", [1, 2, 3, 12])
def test_it_works_from_the_first_subject(size, projection):
    recogniser = Recogniser.fit(gallery(size), [], projection)
    assert recogniser.identify(made_up(0, 7), 0.01, 5).subject == "000"
    assert recogniser.identify(made_up(99, 7), 0.01, 5).verdict == "unknown"


@pytest.mark.parametrize("preloaded", [0, 64])
def test_the_vote_among_a_shortlist_is_that_of_machines_trained_on_it_alone(monkeypatch, preloaded):
    monkeypatch.setattr(vote, "PRELOADED_SUBJECTS", preloaded)
    subjects = gallery(9, noise=1)
    ours = vote.Vote.fit(subjects, "elda")
    for rivals in (["002", "007"], ["001", "004", "005", "008"], list(subjects)[3:]):
        samples, owners = vote.training_set(subjects, rivals)
        svc = OneVsOneSVM().fit(ours.projection.transform(samples), owners)
        for walk in (made_up(person, 0) for person in range(50, 70)):
            votes = svc.class_scores(ours.projection.transform(walk.features))[0]
            assert votes[rivals.index(ours.winner(walk, rivals))] == votes.max()


@given(st.sampled_from([1, 5, 8, 30]), st.floats(1e-6, 0.2), st.floats(1.01, 4), st.sampled_from(View))
def test_a_stricter_rate_never_lowers_the_threshold(size, chance, factor, view):
    calibration = fitted(size).calibration
    assert calibration.threshold(chance, view).score > calibration.threshold(chance * factor, view).score


def test_thresholds_rise_with_the_gallery_and_with_tries():
    walk = made_up(0, 7)
    assert fitted(1).identify(walk, 0.01, 1).threshold < fitted(5).identify(walk, 0.01, 1).threshold
    once, often = (fitted(5).verify(walk, "000", 0.01, tries).threshold for tries in (1, 10))
    assert once < fitted(5).identify(walk, 0.01, 1).threshold < often


def test_site_evidence_takes_over_and_says_when_it_is_measured():
    assert fitted(5).calibration.threshold(0.01, View.SIDE) == (SHIPPED[View.SIDE].threshold(0.01), "extrapolated")
    large = fitted(150).calibration
    assert [large.threshold(chance, View.SIDE).basis for chance in (0.01, 1e-5)] == ["measured", "extrapolated"]
    strangers = np.concatenate(
        [fitted(150).templates.scores(walk_vector([made_up(person, 0)])) for person in range(200, 400)]
    )
    assert 0.001 < np.mean(strangers >= large.threshold(0.01, View.SIDE).score) <= 0.01


@pytest.mark.parametrize(
    ("people", "lowest"), [(0, 0.01), (1, 0.01), (6, 0.01), (10, 0.004), (20, 0.001), (5000, 1e-5)]
)
def test_the_lowest_supported_rate(people, lowest):
    assert Calibration(people, {}).lowest_far == lowest


def test_an_impostor_takes_no_part_in_the_gallery_that_scores_them():
    subjects = gallery(6)
    others = Templates.of({key: walks for key, walks in subjects.items() if key != "000"})
    np.testing.assert_allclose(
        impostor_scores(subjects)[:5], others.scores(walk_vector(subjects["000"][:1])), atol=1e-6
    )


def test_a_shared_camera_is_not_a_shared_gait():
    strangers = [made_up(person, 0, camera=1) for person in range(100, 300)]
    rates = []
    for odd_one in range(30, 40):
        recogniser = fitted(20).with_subject("odd", [made_up(odd_one, day, camera=1) for day in range(3)])
        rates += [recogniser.verify(walk, "odd", 0.01).verdict == "match" for walk in strangers]
    assert np.mean(rates) < 0.02


def test_a_view_that_nobody_enrolled_is_inconclusive():
    side, front = (Signature.of(rendered.walk(1, heading_deg=heading)) for heading in (0, -90))
    decision = Recogniser.fit({"one": [side]}, []).identify(front, 0.01, 1)
    assert (decision.verdict, decision.doubt) == ("inconclusive", "view_not_enrolled")
    again = Signature.of(rendered.walk(1, day=1, heading_deg=-90))
    assert Recogniser.fit({"one": [side, front]}, []).identify(again, 0.01, 1).subject == "one"


def test_the_curves_show_misses_and_look_alikes():
    recogniser = Recogniser.fit(gallery(20, noise=0.7) | {"twin": [made_up(3, 9)]}, [])
    assert {*confusable_pairs(recogniser)[0][:2]} == {"003", "twin"}
    misses = [point.misses for point in operating_points(recogniser) if point.task == "identify"]
    assert misses == sorted(misses) and misses[0] < misses[-1]


def test_in_a_large_gallery_changes_count_at_once_and_the_refit_follows(tmp_path, monkeypatch):
    monkeypatch.setattr(gallery_module, "INSTANT_REFIT_PEOPLE", 4)
    monkeypatch.setattr(gallery_module, "REFIT_DELAY_S", 0.3)
    blank = Observation(1, 0, 1, [], 1, 1, made_up(0, 0))
    with (
        closing(Database(Settings(data_dir=tmp_path))) as database,
        closing(Gallery(SubjectStore(database), "elda")) as live,
    ):
        for person in range(9):
            walks = [
                replace(blank, signature=made_up(person, day), outlines=Outlines(b"", bytes([day]))) for day in range(3)
            ]
            subject = enrol(database, str(person), *walks)
            assert live.current().recogniser.identify(made_up(person, 7), 0.01, 1).subject == subject.key
        live.store.delete(subject.id, False, "tester")
        assert subject.key not in dict(live.current().recogniser.rank(made_up(8, 7), 9))
        wait_for(lambda: not live.current().unfitted)
        with closing(Gallery(SubjectStore(database), "elda")) as restarted:
            ours, theirs = (each.current().recogniser for each in (live, restarted))
    assert ours.calibration.people == 8
    assert ours.identify(made_up(2, 7), 0.01, 9) == theirs.identify(made_up(2, 7), 0.01, 9)
