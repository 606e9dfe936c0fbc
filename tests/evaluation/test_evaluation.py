import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config

from gaitwatch.evaluation import experiment, metrics, splits
from gaitwatch.evaluation.matchers import Span
from gaitwatch.evaluation.methods import METHODS
from gaitwatch.evaluation.recordings import RecordingFeatures
from gaitwatch.evaluation.summary import summarise
from gaitwatch.gait.energy import energy_images
from gaitwatch.pipeline.drawing import foreground
from gaitwatch.video.collection import Recording
from harness import rendered

PEOPLE, DAYS = 6, 4
SCORES = st.lists(st.integers(-20, 20), min_size=1, max_size=30).map(lambda scores: np.array(scores, float))


def recordings(counts):
    return [
        Recording(str(person), f"{day}.mp4", Path(f"{day}.mp4"))
        for person, count in enumerate(counts)
        for day in range(count)
    ]


def evaluate(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "gaitwatch", "evaluate", *map(str, arguments)], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def walks():
    return {
        each: rendered.walk(int(each.subject), 10 * int(each.subject) + int(each.name[0]))
        for each in recordings([DAYS] * PEOPLE)
    }


@pytest.fixture(scope="module")
def described(walks):
    descriptors = {method.descriptor for method in METHODS.values()}
    return {
        recording: RecordingFeatures({each: [each.of_walk(walk)] for each in descriptors}, [Span()])
        for recording, walk in walks.items()
    }


@given(SCORES, SCORES)
def test_error_rates_count_a_tie_as_accepted(genuine, impostor):
    for threshold, far, frr in zip(*metrics.error_rates(genuine, impostor), strict=True):
        assert (far, frr) == pytest.approx((np.mean(impostor >= threshold), np.mean(genuine < threshold)))


@given(SCORES, st.floats(0, 0.99))
def test_a_threshold_is_the_lowest_that_keeps_its_rate(impostor, far):
    threshold = metrics.threshold_for(impostor, far)
    assert np.mean(impostor >= threshold) <= far + 1e-12 and np.mean(impostor >= threshold - 0.5) > far - 1e-12


@pytest.mark.parametrize(
    ("genuine", "impostor", "eer"),
    [([3, 4], [1, 2], 0), ([1, 2], [3, 4], 1), ([1, 1], [1, 1], 0.5), ([-np.inf, 5, 6, 7], [1, 2], 0.25)],
)
def test_equal_error_rate(genuine, impostor, eer):
    assert metrics.equal_error_rate(np.array(genuine, float), np.array(impostor, float)) == eer


def test_the_interval_is_wider_when_errors_gather_on_few_subjects():
    subjects = np.arange(200) // 20
    spread, gathered = (
        metrics.interval_over_subjects(hits, subjects) for hits in (np.arange(200) % 5 > 0, subjects >= 2)
    )
    assert spread == (0.8, 0.8) and gathered[0] < 0.6 and gathered[1] > 0.95


@given(st.lists(st.integers(3, 6), min_size=1, max_size=4))
def test_no_split_shares_a_recording_between_its_sides(counts):
    found = recordings(counts)
    one_out = splits.leave_one_out(found)
    for split in [*one_out, *splits.every_k_of_n(found, 2), *splits.by_globs(found, ["[01]"], ["*", "[12].mp4"])]:
        assert not set(split.enrol) & {each for probes in split.probes.values() for each in probes}
    assert sorted((each for split in one_out for each in split.probes["all"]), key=found.index) == found


@pytest.mark.parametrize("method", METHODS)
def test_true_labels_score_well_and_shuffled_labels_score_at_chance(described, method):
    def rank1(labelled):
        with parallel_config("sequential"):
            trials = experiment.run(
                {method: METHODS[method]}, splits.by_globs(list(labelled), ["[01]"], []), labelled, False
            )
        return summarise(trials[method]).rank1

    rng = np.random.default_rng(0)
    shuffles = [dict(zip(described, rng.permutation(list(described.values())), strict=True)) for _ in range(8)]
    assert np.mean([rank1(labelled) for labelled in shuffles]) == pytest.approx(1 / PEOPLE, abs=0.13)
    assert rank1(described) >= 0.6


def test_a_probe_without_a_walk_is_a_miss_and_a_stranger_is_no_probe(described):
    found = list(described)
    stranger = replace(found[-1], subject="stranger")
    spoiled = described | {found[2]: RecordingFeatures(failure="too_short"), stranger: described[found[-1]]}
    with parallel_config("sequential"):
        trials = experiment.run({"default": METHODS["default"]}, splits.by_globs(list(spoiled), ["[01]"], []), spoiled)
    summary = summarise(trials["default"])
    assert (summary.probes, summary.rank5, summary.failed_to_acquire) == pytest.approx((12, 11 / 12, 1 / 12))
    assert [rate.strangers for rate in summary.open_set] == [13, 13]


def test_the_command_reads_image_folders_and_energy_images(walks, tmp_path):
    for recording, walk in walks.items():
        subject = {"0": "<i>Zoë"}.get(recording.subject, recording.subject)
        masks, energy = (tmp_path / kind / subject / f"day{recording.name[0]}" for kind in ("masks", "energy"))
        for folder in (masks, energy):
            folder.mkdir(parents=True)
            (folder.parent / ".DS_Store").touch()
        cv2.imwrite(str(energy / "side.jpg"), (energy_images(walk)[0] * 255).astype(np.uint8))
        for number, silhouette in enumerate(walk.silhouettes):
            cv2.imwrite(str(masks / f"{number}.png"), foreground((1300, 280), [silhouette])[120:, 700:])

    globs = ["--enrol", "day[01]", "--probe", "day2", "--probe", "day3"]
    options = ["--input", "silhouettes", "--fps", 15, "--method", "default,kfda-nn", "--html", tmp_path / "report.html"]
    figures = json.loads(evaluate(tmp_path / "masks", *globs, *options, "--json").stdout)
    assert (figures["probes"], figures["rank5"], list(figures["methods"])) == (12, 1, ["default", "kfda-nn"])
    assert figures["rank1"] > 0.9 > 0.1 > figures["eer"]
    assert [each["probes"] for each in figures["conditions"].values()] == [6, 6]
    page = (tmp_path / "report.html").read_text()
    assert page.count("data:image/png") == 1 + PEOPLE * DAYS and "&lt;i&gt;Zoë" in page

    assert " 24 " in evaluate(tmp_path / "energy", "--input", "energy").stdout
    assert "needs frames" in evaluate(tmp_path / "energy", "--input", "energy", "--method", "elda-svm").stderr
    assert "day0, day1" in evaluate(tmp_path / "masks", "--enrol", "monday").stderr
