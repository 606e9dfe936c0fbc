"""Requests that are under way when their key is revoked, or their subject erased."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import SubjectStore
from harness.answers import assert_problem
from harness.service import KEY, wait_for

ADMITTED_WITHIN_S = 0.5


def post_around(service, interruption, path, key=KEY, **body):
    """The interruption comes between the request's header and the end of its body."""
    request = service.http.build_request("POST", path, headers={"X-API-Key": key}, **body)
    whole = request.read()

    def content():
        yield whole[:10]
        time.sleep(ADMITTED_WITHIN_S)
        interruption()
        yield whole[10:]

    return service.http.post(path, headers=request.headers, content=content())


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "path", ["/admin/subjects/new/clips", "/identify?source=unseen", "/verify?subject=one", "/admin/keys"]
)
def test_a_request_does_not_finish_after_its_key_is_revoked(service, clip, path):
    def new_key():
        return service.http.post("/admin/keys", json={"name": "leaver", "role": "admin"}).json()["key"]

    def replace_key():
        service.http.delete("/admin/keys/leaver").raise_for_status()
        new_key()

    body = {"files": {"file": clip(4).read_bytes()}}
    if path == "/admin/keys":
        body = {"json": {"name": "spare", "role": "admin"}}
    assert_problem(post_around(service, replace_key, path, new_key(), **body), 401, "unauthorized")
    assert service.get("/admin/audit", actor="leaver")["items"] == []
    assert "unseen" not in str(service.get("/admin/calibration"))


@pytest.mark.both_databases
@pytest.mark.parametrize("people", ["/admin/subjects", "/admin/calibration/people"])
@pytest.mark.parametrize("was_enrolled", [True, False])
def test_an_enrolment_does_not_bring_back_someone_erased_meanwhile(service, clip, people, was_enrolled):
    person, files = f"{people}/Zoe%CC%88%2F1", {"file": clip(4).read_bytes()}

    def enrol():
        service.http.post(f"{person}/clips", files=files).raise_for_status()

    def erase():
        if not was_enrolled:
            enrol()
        service.http.delete(person).raise_for_status()

    if was_enrolled:
        enrol()
    assert_problem(post_around(service, erase, f"{person}/clips", files=files), 409, "subject_erased")
    assert_problem(service.http.get(person), 404, "subject_not_found")
    enrol()


def test_erasing_someone_else_stops_no_enrolment(service, clip):
    service.enrol("other", clip(5))

    def erase():
        service.http.delete("/admin/subjects/other").raise_for_status()

    assert post_around(service, erase, "/admin/subjects/new/clips", files={"file": clip(4).read_bytes()}).is_success


def test_a_confirmation_does_not_bring_back_someone_erased_while_it_waits_to_write(service, clip):
    service.enrol("new", clip(4))
    service.replay("door", clip(4, 2), paused=True)
    capture = service.http.post("/admin/captures", json={"subject": "new", "camera": "door", "walks": 1}).json()
    path = f"/admin/captures/{capture['id']}"
    service.http.patch("/admin/cameras/door", json={"paused": False})
    wait_for(lambda: service.get(path)["walks"])

    with closing(Database(Settings(data_dir=service.data_dir), "beside")) as database, ThreadPoolExecutor() as threads:
        commit, answers = database.backend.check_durable, []

        def confirm_before_committing():
            database.backend.check_durable = commit
            answers.append(threads.submit(service.http.post, f"{path}/confirmation", json={"walks": [0]}))
            time.sleep(ADMITTED_WITHIN_S)

        database.backend.check_durable = confirm_before_committing
        SubjectStore(database).delete("new", False, "tester")
        assert_problem(answers[0].result(), 404, "capture_not_found")
    assert_problem(service.http.get("/admin/subjects/new"), 404, "subject_not_found")
