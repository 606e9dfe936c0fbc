import json

import pytest

from gaitwatch.schema.cameras import CameraChange, CameraConfig
from harness.answers import assert_problem
from harness.site_parts import pass_by


def teach(service, subject, *events, **more):
    return service.http.post(f"/admin/subjects/{subject}/walks", json={"events": events, **more})


def test_teaching_is_all_or_nothing_and_checks_the_label(service, observation):
    service.add_camera("porch", "porch.mp4", paused=True, keep_unknown_h=1)
    new, known = (pass_by(service, observation(walker, 3), camera="porch") for walker in (6, 7))
    teach(service, "seven", known).raise_for_status()
    again = pass_by(service, observation(7, 3), camera="porch")
    assert_problem(teach(service, "six", new, 2**40), 404, "event_not_found")
    assert_problem(teach(service, "six", new, expect="existing"), 404, "subject_not_found")
    assert_problem(teach(service, "one", new, expect="new"), 409, "subject_exists")
    assert_problem(teach(service, "six", again), 409, "matches_another_subject")
    assert_problem(teach(service, "six", new, known, force=True), 409, "walk_settled")
    assert service.camera("porch")["unnamed_walks"] == 2
    assert [each["id"] for each in service.get("/subjects", search="s")["items"]] == ["seven"]

    service.http.put("/admin/recognition", json={"paused": True})
    assert_problem(service.http.get("/admin/kept-walks"), 409, "recognition_paused")
    service.http.patch("/admin/cameras/porch", json={"keep_unknown_h": 0})
    assert_problem(teach(service, "six", new), 409, "walk_not_kept")
    changes = (service.get("/admin/audit", action=action)["items"][0] for action in ("camera.add", "camera.change"))
    assert [entry["details"]["keep_unknown_h"] for entry in changes] == [1, 0]


def test_the_command_line_teaches_and_keeps_calibration_people(service, observation, clip):
    def run(*arguments):
        done = service.cli(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("cameras", "add", "stairs", "stairs.mp4", "--keep-unknown-h", 2, "--recording-url", "http://127.0.0.1/{start}")
    first, second, third = (pass_by(service, observation(6, day), camera="stairs") for day in (0, 2, 4))
    run("unnamed", "dismiss", third)
    assert "waiting: 2" in run("unnamed", "--camera", "stairs")
    assert "walks added: 2" in run("teach", "six", first, second)
    (camera,) = json.loads(run("coverage", "--json"))["cameras"]
    assert (camera["covered"], sum(day["walks"] for day in camera["days"])) == (1, 3)
    run("unnamed", "undo", first, second)
    assert_problem(service.http.get("/admin/subjects/six"), 404, "subject_not_found")

    run("calibration-people", "add", "extra", clip(5))
    assert "extra" in run("calibration-people")
    run("calibration-people", "delete", "extra", "--yes")
    assert service.get("/admin/calibration/people")["items"] == []


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("recording_url", "javascript:alert(1)"),
        ("recording_url", "ftp://127.0.0.1/{start}"),
        ("recording_url", "{camera}://127.0.0.1/"),
        ("recording_url", "http:///{camera}"),
        ("recording_url", "http://127.0.0.1/{begin}"),
        ("recording_url", "http://me:secret@127.0.0.1/{start}"),
        ("keep_unknown_h", 337),
        ("keep_unknown_h", -1),
        ("id", " "),
        ("id", ""),
    ],
)
def test_a_bad_camera_setting_is_refused_by_its_field(service, field, value):
    answer = service.http.post("/admin/cameras", json={"id": "bad", "url": "a.mp4", field: value})
    assert_problem(answer, 422, "invalid_request")
    assert list(answer.json()["fields"]) == [field]
    assert not any(word in answer.text for word in ("body.", "should", "secret"))


@pytest.mark.parametrize(
    ("edited", "stored"),
    [
        ("http://127.0.0.1/b?pwd=***&key=***&key=***", "http://127.0.0.1/b?pwd=one&key=two&key=three"),
        ("http://127.0.0.1/a?key=new&key=***", "http://127.0.0.1/a?key=new&key=three"),
        ("http://127.0.0.1/a", "http://127.0.0.1/a"),
    ],
)
def test_a_hidden_secret_that_is_sent_back_keeps_its_value(edited, stored):
    config = CameraConfig(id="door", url="http://127.0.0.1/a?pwd=one&key=two&key=three")
    assert config.changed(CameraChange(url=edited)).url == stored
