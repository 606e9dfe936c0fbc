import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

from gaitwatch import find_walks, search_footage
from gaitwatch.errors import InputError
from gaitwatch.search.excerpts import stills
from gaitwatch.search.parts import Part, analyse
from gaitwatch.search.workers import Workers
from harness.browser import chromium
from harness.datasets import ffmpeg, kth
from harness.docs import blocks
from harness.service import run_cli

pytestmark = pytest.mark.needs("ffmpeg")

ODD_NAME = b"<img src=x onerror=alert(1)> {{7}} [b]\x1b[2J \xe2\x80\xae \xff Zo\xc3\xab.mp4"


def test_the_person_comes_first_and_bad_files_fail_alone(clip, footage, tmp_path, monkeypatch, key_file):
    (footage / "empty.mp4").touch()
    (footage / "cut.mp4").write_bytes(clip(2).read_bytes()[:9000])
    (footage / "notes.txt").write_text("no recording")
    (footage / "loop").symlink_to(footage)
    shutil.copy(footage / "3.mp4", footage / "3 copy.mp4")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = set(tmp_path.rglob("*"))

    done = run_cli("search", clip(1), footage, "--json")
    found = json.loads(done.stdout)
    best, *others = found["hits"]
    assert (done.returncode, Path(best["file"]).name, len(others)) == (0, "1.mp4", 2)
    assert best["stranger_chance"] <= 0.01 < min(hit["stranger_chance"] for hit in others)
    assert found["chance_hits"] == {"stranger_chance": 0.01, "expected": 0.03, "found": 1}
    since_start = datetime.fromisoformat(best["time"]) - datetime.fromisoformat("2026-03-01T23:59:59Z")
    assert since_start.total_seconds() == pytest.approx(best["start_s"], abs=0.01) and others[0]["time"] is None
    problems = sorted(problem["code"] for file in found["files"] for problem in file["problems"])
    assert problems == ["duplicate", "empty_file", "truncated_video"] and "empty.mp4" in done.stderr
    assert found["people"]["count"] == 3
    assert set(tmp_path.rglob("*")) == before


def test_several_people_are_shown_and_a_marked_hit_joins_the_reference(two_at_once, footage, tmp_path, key_file):
    index = {"index": tmp_path / "index", "index_key": key_file}
    asked = run_cli("search", two_at_once, footage, "--index", index["index"], "--report", tmp_path / "who.html")
    tracks = [int(line.split()[0]) for line in asked.stdout.splitlines()[1:]]
    assert (asked.returncode, len(tracks)) == (1, 2) and "--track" in asked.stderr
    assert (tmp_path / "who.html").read_text().count("data:image/jpeg") == 4

    search = partial(search_footage, two_at_once, [footage, two_at_once], **index)
    first = search(track=tracks[0])
    assert [hit.track.number for hit in first.hits if hit.in_reference] == tracks[:1]
    assert first.people.count == 4  # walker 1 twice at once is two people, however alike
    stranger = first.leads[-1]
    marked = search(track=tracks[0], same=[stranger.track.id])
    (after,) = (hit for hit in marked.hits if hit.track.id == stranger.track.id)
    assert after.in_reference and after.score > stranger.score + 3 and len(marked.leads) == len(first.leads) - 1
    for wrong, code in (({"track": 99}, "no_such_track"), ({"track": tracks[0], "same": ["x"]}, "no_such_hit")):
        with pytest.raises(InputError) as refusal:
            search(**wrong)
        assert refusal.value.code == code


@pytest.mark.needs("chromium")
def test_the_report_stands_alone_prints_and_keeps_names_as_text(clip, footage, tmp_path):
    (footage / "2.mp4").rename(footage / os.fsdecode(ODD_NAME))
    (footage / "<b>broken.mp4").write_text("no video")
    done = run_cli("search", clip(1), footage, "--report", tmp_path / "r.html", "--clips", tmp_path / "cut", "--top", 3)
    assert done.returncode == 0 and "[b]\\x1b[2J" in done.stdout
    best, *_ = cuts = sorted((tmp_path / "cut").iterdir())
    assert len(cuts) == 3 and len(find_walks(best).walks) == 1
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "r.html", *cuts)} == {0}

    with chromium() as browser:
        page = browser.new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        text = page.inner_text("main")
        widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
        assert page.pdf().startswith(b"%PDF")
    assert len(widths) == 4 * 4 + 3 and all(widths)  # the reference and three hits, then three groups
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "r.html").as_uri()]
    assert "<img src=x onerror=alert(1)> {{7}} [b]\\x1b[2J \\u202e \\udcff Zoë.mp4" in text
    assert "<b>broken.mp4" in text and "not a video" in text and "2026-03-02 00:00:0" in text


def test_a_crash_costs_only_its_own_job():
    workers = Workers(1)
    try:
        results = dict(workers.run({"crash": partial(os._exit, 1), "error": partial(int, "x"), "sound": os.getpid}))
    finally:
        workers.close()
    assert results["crash"].code == "worker_died" and isinstance(results["error"], ValueError)
    assert results["sound"] != os.getpid()


@pytest.mark.needs("bash")
def test_the_walk_through(tmp_path):
    steps = (text if kind == "sh" else f"python - <<'END'\n{text}END\n" for kind, text in blocks("docs/search.md"))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-e", "-c", "".join(steps)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Walks compared: 10" in done.stdout and "Walks compared: 9" in done.stdout
    walker_1 = done.stdout.splitlines()[-3:]  # twice in their own file, and first in the yard
    assert sorted(line.split()[0] for line in walker_1) == [*["case/people/walker-1/walks.mp4"] * 2, "case/yard.mp4"]
    assert (tmp_path / "report.html").exists() and len(list((tmp_path / "hits").iterdir())) == 3


@pytest.mark.needs("data")
@pytest.mark.parametrize(
    ("fault", "option", "slowdown"),
    [("scale=160:240,setsar=1", "aspect", 1), ("transpose=1", "rotate", 1), ("setpts=2*PTS", "speed", 2)],
)
def test_faulty_footage_is_put_right_and_keeps_its_own_times(tmp_path, fault, option, slowdown):
    sound = kth() / "01" / "d1_3.mp4"
    ffmpeg("-i", sound, "-vf", fault, "-qp", 10, spoiled := tmp_path / "spoiled.mp4")
    (clean,), (found,) = (analyse(path, Part()).walks for path in (sound, spoiled))
    assert getattr(found.corrections, option) != getattr(clean.corrections, option)
    assert found.end_s == pytest.approx(slowdown * clean.end_s, abs=0.4)
    expected, person = (cv2.resize(stills(*each)[1], (16, 32)) for each in ((sound, clean), (spoiled, found)))
    assert np.corrcoef(expected.ravel(), person.ravel())[0, 1] > 0.6
