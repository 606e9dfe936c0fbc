import threading
import time
import zipfile

import cv2
import httpx
import numpy as np
import pytest

from gaitwatch.client.transport import path_of
from gaitwatch.pipeline.drawing import foreground
from gaitwatch.synthetic.camera import Camera, Figure
from gaitwatch.synthetic.film import Crossing, Walker, film
from gaitwatch.synthetic.outlines import outlines
from harness.answers import assert_problem
from harness.datasets import ffmpeg

STRANGER = 4
pytestmark = pytest.mark.both_databases


def subject_ids(service):
    return [subject["id"] for subject in service.http.get("/admin/subjects").json()["items"]]


def test_identify_names_a_subject_and_not_a_stranger(service, clip):
    (walk,) = service.identify(clip(2, day=2), top=2)["walks"]
    assert (walk["decision"], walk["subject"], walk["reason"], walk["far"]) == ("match", "two", None, 0.01)
    assert walk["score"] == walk["candidates"][0]["score"] >= walk["threshold"] > walk["candidates"][1]["score"]
    assert len(walk["candidates"]) == 2
    assert walk["cycle_s"] == pytest.approx(Walker.numbered(2).on_day(2).person.cycle_s, rel=0.03)

    (walk,) = service.identify(clip(STRANGER))["walks"]
    assert (walk["decision"], walk["subject"], len(walk["candidates"])) == ("unknown", None, 3)


def test_verify_judges_only_the_claimed_subject(service, clip):
    right, wrong = (service.upload("/verify", clip(2, day=2), subject=claim).json() for claim in ("two", "one"))
    assert right["verified"] and right["score"] >= right["threshold"]
    assert not wrong["verified"] and wrong["score"] < wrong["threshold"]
    assert_problem(service.upload("/verify", clip(2), subject="nobody"), 404, "subject_not_found")


def test_an_unsupported_far_is_inconclusive_and_is_told_the_lowest(service, clip):
    (walk,) = service.identify(clip(1), far=1e-6)["walks"]
    assert (walk["decision"], walk["subject"], walk["lowest_far"]) == ("inconclusive", None, 0.01)
    assert "0.01" in walk["advice"]


def test_two_people_at_once_never_share_a_name(service, two_at_once):
    walks = service.identify(two_at_once)["walks"]
    assert sorted(walk["decision"] for walk in walks) == ["inconclusive", "match"]
    assert max(walks, key=lambda walk: walk["score"])["subject"] == "one"


@pytest.mark.parametrize("subject", ["new", "Zoë O'Neil <b> 李%20; DROP TABLE subjects", "a/clips/../%2F?#"])
def test_a_subject_counts_from_enrolment_to_deletion(service, clip, subject):
    path = path_of("admin", "subjects", subject)
    answer = service.upload(f"{path}/clips", clip(STRANGER, 0), clip(STRANGER, 1))
    assert (answer.status_code, answer.json()["walk_count"], answer.json()["views"]["side"]) == (201, 2, 2)
    assert service.identify(clip(STRANGER, 2))["walks"][0]["subject"] == subject
    assert service.http.patch(path, json={"name": "=Ann"}).json()["name"] == "=Ann"
    assert service.http.get(path).json()["name"] == "=Ann"

    assert service.http.delete(path).status_code == 204
    (walk,) = service.identify(clip(STRANGER, 2))["walks"]
    assert subject not in [walk["subject"], *(candidate["subject"] for candidate in walk["candidates"])]
    assert_problem(service.http.get(path), 404, "subject_not_found")


def test_subjects_come_in_pages(service):
    first = service.http.get("/admin/subjects", params={"limit": 2}).json()
    second = service.http.get("/admin/subjects", params={"limit": 2, "after": first["next"]}).json()
    assert [each["id"] for each in first["items"] + second["items"]] == ["one", "three", "two"]
    assert second["next"] is None


def test_a_filter_that_is_left_blank_lets_everything_pass(service):
    assert service.get("/events", camera="", subject="", after="") == service.get("/events")
    with service.http.stream("GET", "/events/stream?camera=&subject=&after=") as stream:
        assert stream.status_code == 200


def test_the_same_clip_counts_once(service, clip):
    again = service.enrol("one", clip(1, 0))
    assert (again["walk_count"], again["walks"][0]["duplicate"]) == (2, True)


def test_enrolment_points_out_a_wrong_person(service, clip):
    assert service.enrol("new", clip(STRANGER, 0), clip(STRANGER, 1))["warnings"] == []
    warnings = {each["code"]: each["subject"] for each in service.enrol("new", clip(2, day=2), force=True)["warnings"]}
    assert warnings == {"matches_another_subject": "two", "unlike_other_walks": None}


def test_people_added_for_calibration_are_counted_but_never_named(service, clip):
    assert service.upload("/admin/calibration/people/extra/clips", clip(STRANGER)).status_code == 201
    calibration = service.http.get("/admin/calibration").json()
    assert (calibration["subjects"], calibration["people"]) == (3, 4)
    assert subject_ids(service) == ["one", "three", "two"]
    assert service.identify(clip(STRANGER))["walks"][0]["decision"] == "unknown"
    verify = [point for point in calibration["curve"] if point["task"] == "verify"]
    assert [point["far"] for point in verify] == [0.1, 0.03, 0.01]
    assert verify[0]["threshold"] < verify[1]["threshold"] < verify[2]["threshold"]


@pytest.fixture(scope="module")
def bad_clips(tmp_path_factory, clip, two_at_once):
    folder, good = tmp_path_factory.mktemp("bad"), clip(STRANGER)
    (folder / "empty").touch()
    (folder / "text").write_text("not a video " * 200)
    (folder / "playlist").write_text(f"ffconcat version 1.0\nfile '{good}'\n")
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", folder / "audio.m4a")
    ffmpeg("-i", good, "-c", "copy", "-movflags", "+faststart", folder / "indexed.mp4")
    ffmpeg("-i", good, "-c", "copy", folder / "whole.mkv")
    for name, whole in (
        ("cut.mp4", good),
        ("cut-indexed.mp4", folder / "indexed.mp4"),
        ("cut.mkv", folder / "whole.mkv"),
    ):
        (folder / name).write_bytes(whole.read_bytes()[: whole.stat().st_size * 3 // 4])
    film(folder / "nobody.mp4", [], 3)
    film(folder / "short.mp4", [Crossing(Walker.numbered(STRANGER), 0.3)], 0.7)
    (folder / "pair.mp4").write_bytes(two_at_once.read_bytes())
    return folder


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("empty", "empty_file"),
        ("text", "not_a_video"),
        ("playlist", "not_a_video"),
        ("audio.m4a", "no_video_stream"),
        ("cut.mp4", "truncated_video"),
        ("nobody.mp4", "nobody_walking"),
        ("short.mp4", "too_short"),
        ("pair.mp4", "several_people"),
    ],
)
def test_bad_enrolment_names_its_cause_and_stores_nothing(service, bad_clips, name, code):
    answer = service.upload("/admin/subjects/new/clips", bad_clips / name)
    assert_problem(answer, 422, code)
    assert name in answer.json()["detail"]
    assert subject_ids(service) == ["one", "three", "two"]
    assert list((service.data_dir / "uploads").iterdir()) == []


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("name", ["cut-indexed.mp4", "cut.mkv"])
def test_a_cut_file_gives_its_walk_and_a_notice(service, bad_clips, name):
    enrolment = service.enrol("new", bad_clips / name)
    assert len(enrolment["walks"]) == 1
    assert [(notice["file"], notice["code"]) for notice in enrolment["notices"]] == [(name, "cut_short")]


@pytest.mark.needs("ffmpeg")
def test_one_unreadable_file_refuses_the_whole_enrolment(service, bad_clips, clip):
    assert_problem(service.upload("/admin/subjects/new/clips", clip(STRANGER), bad_clips / "text"), 422, "not_a_video")
    assert "new" not in subject_ids(service)


@pytest.mark.needs("ffmpeg")
def test_a_clip_without_a_walk_gets_200_and_the_reason(service, bad_clips):
    found = service.identify(bad_clips / "nobody.mp4")
    assert (found["walks"], [each["reason"] for each in found["skipped"]]) == ([], ["nobody_walking"])
    assert service.upload("/verify", bad_clips / "nobody.mp4", subject="one").json()["verified"] is False


def test_a_track_picks_one_of_several_walkers(service, two_at_once):
    walkers = service.upload("/admin/subjects/new/clips", two_at_once).json()["walkers"]
    assert len(walkers) == 2 and walkers[1]["preview"].startswith("data:image/png")
    track = walkers[1]["track"]
    assert [walk["track"] for walk in service.enrol("new", two_at_once, track=track, force=True)["walks"]] == [track]


@pytest.mark.parametrize("level", [1, 255])
def test_a_zip_of_masks_is_read_in_natural_order_at_its_rate(service, tmp_path, level):
    walker, times_s = Walker.numbered(3), np.arange(-20, 20) / 15
    figure = Figure.walking(walker.person, walker.outfit, times_s)
    with zipfile.ZipFile(tmp_path / "masks.zip", "w") as archive:
        archive.writestr("__MACOSX/walk/._1.PNG", "junk")
        for number, each in enumerate(outlines(figure, Camera(centre_px=(200, 80)), times_s, np.random.default_rng(0))):
            archive.writestr(
                f"walk/{number}.PNG", cv2.imencode(".png", foreground((400, 160), [each]) // 255 * level)[1]
            )
    (walk,) = service.identify(tmp_path / "masks.zip", input="silhouettes", fps=15)["walks"]
    assert walk["candidates"][0]["subject"] == "three"
    assert walk["cycle_s"] == pytest.approx(walker.person.cycle_s, rel=0.03)


def test_the_api_docs_load_nothing_from_elsewhere(service):
    page = httpx.get(f"{service.address}/docs").text
    sources = [part.split('"')[0] for marker in ('src="', 'href="') for part in page.split(marker)[1:]]
    assert len(sources) >= 2
    assert all("//" not in source and httpx.get(f"{service.address}/{source}").is_success for source in sources)


@pytest.mark.parametrize("query", [{"far": 0}, {"far": 5}, {"far": "nan"}, {"top": 0}, {"input": "photo"}])
def test_a_bad_parameter_is_named(service, clip, query):
    answer = service.upload("/identify", clip(1), **query)
    assert_problem(answer, 422, "invalid_request")
    assert next(iter(query)) in answer.json()["detail"]


def test_an_upload_past_the_limit_is_refused(service):
    assert_problem(service.http.post("/identify", files={"file": bytes(21 * 2**20)}), 413, "too_large")
    endless = (bytes(2**16) for _ in range(40))
    assert_problem(service.http.post("/admin/cameras", content=endless), 413, "too_large")


def test_the_service_answers_while_its_video_workers_are_stuck(service, clip):
    workers, answers = service.processes()[1:], []
    upload = threading.Thread(target=lambda: answers.append(service.identify(clip(1))))
    for worker in workers:
        worker.suspend()
    try:
        upload.start()
        time.sleep(0.5)
        assert (subject_ids(service), answers) == (["one", "three", "two"], [])
    finally:
        for worker in workers:
            worker.resume()
    upload.join()
    assert answers[0]["walks"][0]["subject"] == "one"
