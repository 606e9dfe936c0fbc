from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from gaitwatch.embedding.signature import Signature
from gaitwatch.recognition import vote
from gaitwatch.recognition.calibration import lowest_far
from gaitwatch.recognition.curves import confusable_pairs, operating_points, own_scores
from gaitwatch.recognition.evidence import MEMORY_S, RecentWalks, TrackedWalk
from gaitwatch.recognition.occasions import LabelledWalk, occasions
from gaitwatch.recognition.source_statistics import SourceStatistics
from harness import rendered
from harness.made_up import STATISTICS, fitted, gallery, signature, walks

STRANGERS = range(1000, 1400)


@cache
def site(size, source=None):
    return fitted(gallery(size, source))


def identify(recogniser, *signatures, source=None, source_stats=None, far=0.01):
    return recogniser.identify([recogniser.score(each, source, source_stats) for each in signatures], far, 5)


def learned(recogniser, signatures, source="door", source_stats=None):
    source_stats = source_stats or SourceStatistics()
    for each in signatures:
        source_stats = source_stats.plus(recogniser.score(each, source, source_stats).source_update)
    return source_stats


def mean_own_score(recogniser, people, source_stats, **how):
    scored = (recogniser.score(signature(person, 9, **how), "door", source_stats) for person in people)
    return np.mean(
        [recogniser.verify([each], f"{person:03d}", 0.01).score for person, each in zip(people, scored, strict=True)]
    )


def accepted(recogniser, far, source=None, source_stats=None, takes=1, **how):
    strangers = ([signature(person, take, **how) for take in range(takes)] for person in STRANGERS)
    return np.mean(
        [
            bool(identify(recogniser, *own, source=source, source_stats=source_stats, far=far).subject)
            for own in strangers
        ]
    )


@pytest.mark.parametrize("projection", ["elda", "kfda"])
@pytest.mark.parametrize("size", [1, 2, 3, 12])
def test_it_works_from_the_first_subject(size, projection):
    recogniser = fitted(gallery(size), projection=projection)
    assert identify(recogniser, signature(0, 7)).subject == "000"
    assert identify(recogniser, signature(99, 7)).verdict == "unknown"


@pytest.mark.parametrize("preloaded", [0, 64])
def test_the_vote_among_finalists_is_that_of_machines_trained_on_them_alone(monkeypatch, preloaded):
    monkeypatch.setattr(vote, "PRELOADED_SUBJECTS", preloaded)
    recogniser = fitted(gallery(9))
    for rivals in (["002", "007"], ["001", "004", "005", "008"], list(recogniser.subjects)[3:]):
        svc = SVC(kernel="linear", C=vote.MARGIN_COST).fit(*recogniser.vote.training_set(rivals))
        for point in (recogniser.score(signature(person)).point for person in range(50, 70)):
            votes = svc.decision_function(point[None]).round()[0]
            winner = rivals.index(recogniser.vote.winner(point, rivals))
            assert winner == svc.predict(point[None])[0] or votes[winner] == votes.max()


def test_kfda_is_fitted_on_cycles_of_all_the_subjects(monkeypatch):
    monkeypatch.setattr(vote, "MAX_KERNEL_SAMPLES", 24)
    assert len(fitted(gallery(12, takes=6), projection="kfda").vote.kernel.__self__.classes_) == 12


@given(st.sampled_from([1, 8, 30]), st.integers(0, 40), st.floats(0, 1.5), st.floats(1e-4, 0.9))
def test_a_walk_matches_at_every_rate_from_its_stranger_chance_on(size, person, change, far):
    decision = identify(site(size), signature(person, day=1, change=change), far=far)
    assert bool(decision.subject) == (far >= decision.stranger_chance)
    assert decision.lowest_far <= decision.stranger_chance <= 1


def test_thresholds_rise_with_the_gallery_with_tries_and_with_a_stricter_rate():
    walk = signature(0, 7)
    once, often = (site(5).verify([site(5).score(walk)], "000", 0.01, tries).threshold for tries in (1, 10))
    assert identify(site(1), walk).threshold < identify(site(5), walk).threshold
    assert identify(site(5), walk, far=0.1).threshold < once < identify(site(5), walk).threshold < often


def test_a_large_site_says_when_its_threshold_is_measured():
    scored = [site(150).score(signature(0, 7))]
    assert [site(150).verify(scored, "000", far).basis for far in (0.01, 2e-5)] == ["measured", "extrapolated"]


@pytest.mark.parametrize(("people", "lowest"), [(0, 0.01), (6, 0.01), (10, 0.004), (20, 0.001), (5000, 1e-5)])
def test_the_lowest_supported_rate(people, lowest):
    assert lowest_far(people) == lowest


def test_walks_are_grouped_by_source_by_day_and_else_by_likeness():
    def sizes(*groups):
        return [len(each.walks) for each in occasions([walk for group in groups for walk in group], STATISTICS)]

    tomorrow = [replace(walk, enrolled_at=86400) for walk in walks(1, "door", takes=2)]
    assert sizes(walks(1, "door"), walks(1, "yard"), tomorrow) == [3, 3, 2]
    assert sizes(walks(1, change=1.2), walks(1, day=1, camera=1, change=1.2, takes=2)) == [3, 2]


@pytest.mark.parametrize("named", [True, False])
def test_more_days_do_not_hide_the_first(named):
    def days(person, count):
        each_day = (
            walks(person, f"camera {day}" if named else None, day=day, camera=day, change=1.2) for day in range(count)
        )
        return [walk for own in each_day for walk in own]

    for count in (1, 4):
        recogniser = fitted({str(person): days(person, count) for person in range(10)})
        probes = (signature(person, 9, change=1.2) for person in range(10))
        assert [identify(recogniser, each, source="camera 0" if named else None).subject for each in probes] == [
            *"0123456789"
        ]


def test_the_site_learns_how_its_own_people_change():
    def with_bag(person, day, size):
        rows = signature(person, day=day, change=0.3).rows.copy()
        rows[:, 1:] += size * (signature(500, camera=7).features - signature(500, camera=8).features)
        return Signature(rows)

    def score(days):
        rng, people = np.random.default_rng(0), {"000": walks(0, "0", change=0.3)}
        for person in range(1, 30):
            people[str(person)] = [LabelledWalk(with_bag(person, day, rng.normal()), str(day)) for day in range(days)]
        recogniser = fitted(people)
        point, template = recogniser.score(with_bag(0, 9, 2), "0").point, recogniser.scorer.templates.vector(0)
        return point @ template

    assert score(days=4) > 1.1 * score(days=1)


@pytest.mark.parametrize("takes", [1, 4])
def test_the_rate_holds_on_another_camera(takes):
    source_stats = learned(site(12, "desk"), (signature(person, camera=1) for person in range(100, 160)))
    assert 0 < accepted(site(12, "desk"), 0.1, "door", source_stats, takes, camera=1) <= 0.1
    assert accepted(site(12, "desk"), 0.01, "door", source_stats, takes, camera=1) <= 0.01


def test_walks_add_up_and_copies_do_not():
    days = [signature(3, day=day, change=0.4) for day in range(1, 5)]
    alone = [identify(site(12), each).score for each in days]
    assert identify(site(12), *days).score > max(alone)
    assert identify(site(12), *days[:1] * 4).score == pytest.approx(alone[0], abs=1e-3)


def test_a_source_is_learned_from_its_passers_by_and_again_after_a_move():
    recogniser, how = site(12, "desk"), {"day": 1, "camera": 1}
    before_move = learned(recogniser, (signature(person, camera=2) for person in range(100, 200)))
    after_move = learned(
        recogniser, (signature(person, camera=1) for person in range(200, 300)), source_stats=before_move
    )
    stale, unlearned, fresh = (
        mean_own_score(recogniser, range(12), each, **how) for each in (before_move, None, after_move)
    )
    assert fresh > 1.1 * unlearned and fresh > stale
    assert accepted(recogniser, 0.1, "door", before_move, camera=1) <= 0.1


@pytest.mark.parametrize("regulars", [(0,), (0, 1), (500,), (500, 501)])
def test_a_camera_that_sees_the_same_few_people_all_day_stays_right(regulars):
    recogniser, how = site(12, "desk"), {"day": 1, "camera": 1}
    source_stats = learned(
        recogniser, (signature(person, take, **how) for take in range(10, 80) for person in regulars)
    )
    assert not source_stats.holds_many_people
    for people in (range(2), range(2, 12)):
        assert mean_own_score(recogniser, people, source_stats, **how) > 0.85 * mean_own_score(
            recogniser, people, None, **how
        )
    assert accepted(recogniser, 0.1, "door", source_stats, camera=1) <= 0.1


@pytest.mark.parametrize("sources", [(None, None), ("desk", "desk"), ("desk", "door")])
def test_a_shared_camera_is_not_a_shared_gait(sources):
    rates = []
    for odd_one in range(30, 36):
        recogniser = fitted(gallery(12, sources[0]) | {"odd": walks(odd_one, sources[1], camera=1)})
        scored = (recogniser.score(signature(person, camera=1), sources[1]) for person in STRANGERS[:150])
        rates += [bool(recogniser.verify([each], "odd", 0.01).subject) for each in scored]
    assert np.mean(rates) <= 0.01


def test_wrong_labels_move_nobody_elses_score():
    sound, again = gallery(14, "desk"), [LabelledWalk(signature(0, take), "desk") for take in (5, 6)]
    slips = [
        fitted(sound | {"twin": again}),
        fitted(sound | {"001": sound["001"] + again[:1]}),
        fitted(sound, others={"twin": again}),
    ]
    margins = []
    for recogniser in (site(14, "desk"), *slips):
        decisions = [identify(recogniser, signature(person, day=1, camera=1), source="door") for person in range(2, 14)]
        margins.append(np.mean([each.score - each.threshold for each in decisions]))
    assert min(margins[1:]) > margins[0] - 0.3


def test_a_view_that_nobody_enrolled_is_inconclusive():
    side, front = (LabelledWalk(Signature.of(rendered.walk(1, heading_deg=heading))) for heading in (0, -90))
    decision = identify(fitted({"one": [side]}), front.signature)
    assert (decision.verdict, decision.doubt, decision.stranger_chance) == ("inconclusive", "view_not_enrolled", 1)
    again = Signature.of(rendered.walk(1, day=1, heading_deg=-90))
    assert identify(fitted({"one": [side, front]}), again).subject == "one"


def test_a_track_and_a_sure_return_add_up_and_nobody_borrows_a_name():
    recogniser = site(12)

    def counted(second, track, start_s, clock_s=0):
        recent, walk = RecentWalks(), TrackedWalk(second, track, start_s, start_s + 3, clock_s)
        recent.add(TrackedWalk(signature(3, 7), 1, 0, 3))
        decision = recent.decide(
            walk, recogniser.score(second), recogniser, None, lambda some: recogniser.identify(some, 0.01, 1)
        )
        return decision.walks, decision.subject

    assert counted(signature(3, 8), track=1, start_s=4) == counted(signature(3, 8), track=2, start_s=30) == (2, "003")
    assert counted(signature(3, 8), track=2, start_s=4 + MEMORY_S) == counted(signature(3, 8), 2, 1) == (1, "003")
    assert counted(signature(99), track=2, start_s=4) == counted(signature(99), 1, 4, clock_s=4) == (1, None)
    assert counted(signature(5, 8), track=1, start_s=4)[1] == "005"  # the tracker took one for the other


def test_a_stranger_who_takes_over_the_only_subjects_track_is_not_named():
    recent, recogniser = RecentWalks(), site(1)
    for take in range(3):
        recent.add(TrackedWalk(signature(0, take), 1, 3 * take, 3 * take + 3))
    walk, rule = TrackedWalk(signature(99), 1, 10, 13), partial(recogniser.identify, far=0.01, top=1)
    assert recent.decide(walk, recogniser.score(walk.signature), recogniser, None, rule).verdict == "unknown"


def test_the_curves_show_misses_and_look_alikes():
    days = {
        key: own + walks(int(key), "door", day=1, change=1.1) for key, own in gallery(20, "desk", change=1.1).items()
    }
    recogniser = fitted(days | {"twin": [LabelledWalk(signature(3, 9, change=1.1), "desk")]})
    assert {*confusable_pairs(recogniser)[0][:2]} == {"003", "twin"}
    own = own_scores(recogniser)
    same_day, other_day = (np.mean([getattr(each, name) or 0 for each in own]) for name in ("same_day", "other_day"))
    assert same_day > 2 * other_day > 0
    points = [point for point in operating_points(recogniser, own) if point.task == "identify"]
    assert [point.walks for point in points] == [120] * 5
    assert [point.threshold for point in points] == sorted({point.threshold for point in points})
