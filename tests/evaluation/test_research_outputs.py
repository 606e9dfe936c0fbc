import json
import pickle
import shlex
import subprocess
import sys

import cv2
import numpy as np
import pytest

from gaitwatch import walk_features
from gaitwatch.evaluation.cross_view import summarise_views
from gaitwatch.evaluation.experiment import Trial
from gaitwatch.gait.energy import energy_images
from gaitwatch.recognition.occasions import cosine
from gaitwatch.video.pickles import CONVERSION
from harness import rendered
from harness.datasets import REPOSITORY
from harness.service import run_cli


def test_features_come_as_arrays(clip, tmp_path):
    (bad := tmp_path / "bad.mp4").write_text("no video")
    done = run_cli("features", clip(1), bad, clip(1, 1), clip(2), "--out", tmp_path / "walks.npz")
    assert done.stdout == "walks: 3\n" and "bad.mp4" in done.stderr
    arrays = np.load(tmp_path / "walks.npz", allow_pickle=False)
    (walk,) = walk_features(clip(2))
    assert arrays["path"][2] == str(clip(2)) and arrays["start_s"][2] == walk.start_s
    assert np.allclose(arrays["cycle_features"][arrays["cycle_walk"] == 2], walk.cycle_features, atol=1e-4)
    one, one_again, other = arrays["features"]
    assert cosine(one, one_again) > cosine(one, other) + 0.2


def test_each_pair_of_views_counts_alike():
    def trials(view, gallery, *ranks):
        return [Trial("a", "nm", True, rank, recording=f"nm-05/{view}", gallery=gallery) for rank in ranks]

    found = trials("0.png", "45", 1, 1, 1) + trials("0.png", "90", 2) + trials("22.5", "0", 1, 2, 3, np.inf)
    summary = summarise_views(found)["nm"]
    assert (summary.views, summary.mean) == ({"0": 0.5, "22.5": 0.25}, 0.375)


def test_the_cross_view_table_follows_from_the_scores_and_omits_the_probes_own_view(tmp_path):
    for person, day, view in np.ndindex(3, 2, 2):
        (folder := tmp_path / "set" / f"p{person}" / f"nm-{day}").mkdir(parents=True, exist_ok=True)
        image = energy_images(rendered.walk(person, day, heading_deg=25 * view))[0]
        cv2.imwrite(str(folder / f"{25 * view:03}.png"), (255 * image).astype(np.uint8))
    split = ["--input", "energy", "--enrol", "nm-0/*", "--probe", "nm-1/*", "--cross-view"]
    done = run_cli("evaluate", tmp_path / "set", *split, "--scores", tmp_path / "scores.jsonl", "--json")
    records = [json.loads(line) for line in (tmp_path / "scores.jsonl").read_text().splitlines()]
    assert {(each["gallery"], each["recording"]) for each in records} == {
        ("000", "nm-1/025.png"),
        ("025", "nm-1/000.png"),
    }
    assert [sorted(each["scores"]) for each in records] == [["p0", "p1", "p2"]] * 6
    firsts = [next(iter(each["scores"])) == each["subject"] for each in records]
    assert json.loads(done.stdout)["cross_view"]["nm-1/*"]["mean"] == pytest.approx(np.mean(firsts))


def test_opengaits_pickles_are_refused_with_a_line_that_converts_them(tmp_path):
    canvases = np.concatenate([cycle.canvases for cycle in rendered.walk(1, duration_s=4).cycles])
    (folder := tmp_path / "pkl" / "001" / "nm-01" / "090").mkdir(parents=True)
    (folder / "090.pkl").write_bytes(pickle.dumps(np.pad(canvases, ((0, 0), (0, 0), (8, 8)))))
    assert CONVERSION in run_cli("evaluate", tmp_path / "pkl", "--input", "silhouettes").stderr
    assert CONVERSION in run_cli("inspect", folder / "090.pkl", "--input", "silhouettes").stderr
    assert CONVERSION in (REPOSITORY / "docs" / "evaluation.md").read_text()
    subprocess.run([sys.executable, *shlex.split(CONVERSION)[1:-1], tmp_path / "pkl"], cwd=tmp_path, check=True)
    assert len(walk_features(tmp_path / "masks" / "001" / "nm-01" / "090", "silhouettes", fps=15)) == 1
