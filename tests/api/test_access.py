import asyncio
import json
import re
import socket
import threading
import time
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi import APIRouter
from pydantic import SecretStr

from gaitwatch.api import app
from gaitwatch.api.policy import RequestKind
from gaitwatch.api.throttle import FREE_FAILURES, Throttle
from gaitwatch.client.clips import sha256
from gaitwatch.settings import Settings
from gaitwatch.site.site import Site
from gaitwatch.storage.database import Database
from gaitwatch.storage.keys import KeyStore
from harness.answers import assert_problem
from harness.certificates import self_signed
from harness.service import KEY, Service, run_cli, wait_for
from harness.site_parts import bytes_in

ROLES = ["viewer", "operator", "admin"]
# Written out, so that a new route fails the test until someone has decided who may use it.
VIEWER = """GET /metrics, GET /me, GET /status, GET /cameras, GET /cameras/{id}, GET /cameras/{id}/snapshot,
GET /cameras/{id}/live, GET /events, GET /events/export, GET /events/stream, GET /events/{id}"""
OPERATOR = """POST /identify, POST /verify, GET /subjects, GET /subjects/{id}/preview, GET /events/{id}/preview,
PUT /events/{id}/review"""


def new_key(service, name, role):
    return service.http.post("/admin/keys", json={"name": name, "role": role}).raise_for_status().json()["key"]


def begin_request(service, method, path, key, length=900_000):
    """Announces a body, and sends none of it."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(service.address).port), timeout=10)
    headers = f"Host: test\r\nContent-Length: {length}\r\nContent-Type: multipart/form-data; boundary=x\r\n"
    connection.sendall(f"{method} {path} HTTP/1.1\r\n{headers}X-API-Key: {key}\r\n\r\n".encode())
    return connection


def status_before_the_body(*request):
    with begin_request(*request) as connection:
        return int(connection.recv(99).split()[1])


@pytest.mark.both_databases
def test_every_route_refuses_a_missing_or_weaker_key_before_reading_the_body(service):
    keys = {role: new_key(service, f"{role} key", role) for role in ROLES}
    needs = {
        route: role for role, text in (("viewer", VIEWER), ("operator", OPERATOR)) for route in re.split(r",\s", text)
    }
    paths = httpx.get(f"{service.address}/openapi.json").json()["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path] if path != "/health"]
    assert len(routes) > 45
    for method, pattern in routes:
        needed = "admin" if "/admin/" in pattern else needs[f"{method} {pattern.removeprefix('/api/v1')}"]
        path = re.sub(r"{\w+}", "1", pattern)
        assert status_before_the_body(service, method, f"{path}?key={KEY}&api_key={KEY}", "") == 401, pattern
        for weaker in ROLES[: ROLES.index(needed)]:
            assert status_before_the_body(service, method, path, keys[weaker]) == 403, (method, pattern, weaker)
        with service.http.stream(method, service.address + path, headers={"X-API-Key": keys[needed]}) as answer:
            assert answer.status_code in (200, 204, 404, 422), (method, pattern)
    for disguised in ("/api/v1/%61dmin/keys", "/console/../api/v1/admin/keys", "//api/v1/admin/keys"):
        assert status_before_the_body(service, "GET", disguised, keys["viewer"]) in (403, 404)
    assert not any(key.encode() in bytes_in(service.data_dir.parent) for key in keys.values())


def test_every_route_declares_its_policy_and_one_that_does_not_is_refused(tmp_path, monkeypatch):
    for prefix, router, _ in app.ROUTERS:
        for route in router.routes:
            takes_files = "multipart" in getattr(route.body_field and route.body_field.field_info, "media_type", "")
            assert (route.endpoint.policy.kind is RequestKind.UPLOADS) == takes_files, prefix + route.path

    careless = APIRouter()
    careless.get("/undeclared")(lambda: "secret")
    monkeypatch.setattr(app, "ROUTERS", [*app.ROUTERS, ("/api/v1", careless, "new")])

    async def ask(application):
        transport = httpx.ASGITransport(application)
        async with httpx.AsyncClient(transport=transport, base_url="http://test", headers={"X-API-Key": KEY}) as http:
            return [(await http.get(f"/api/v1/{path}")).status_code for path in ("me", "undeclared", "unlisted")]

    with closing(Site(Settings(data_dir=tmp_path, admin_key=KEY))) as site:
        application = app.create_app(site)
        application.get("/api/v1/unlisted")(lambda: "secret")
        assert asyncio.run(ask(application)) == [200, 403, 404]


def test_only_admins_see_more_of_a_cameras_address_than_its_host(service):
    cameras = {
        "query": ("http://127.0.0.1:9/video?u=admin&p=SECRET", "http://127.0.0.1"),
        "path": ("rtsps://SECRET:password@127.0.0.1:9/SECRET", "rtsps://127.0.0.1"),
        "file": ("SECRET.mp4", "file://"),
    }
    messages = service.listen()
    for camera, (url, _) in cameras.items():
        service.add_camera(camera, url)
    wait_for(lambda: {each["camera"] for each in messages if each["state"] == "offline"} == cameras.keys())
    for role in ("viewer", "operator"):
        key = {"X-API-Key": new_key(service, role, role)}
        paths = ("/cameras", "/cameras/path", "/cameras/path/snapshot", f"{service.address}/metrics")
        answers = [service.http.get(path, headers=key) for path in paths]
        assert "SECRET" not in str([messages, *(answer.text for answer in answers)])
        assert all(each["url"] == cameras[each["id"]][1] for each in answers[0].json()["items"])
    shown = service.camera("path")
    assert (shown["url"], shown["username"]) == ("rtsps://127.0.0.1:9/SECRET", "SECRET")


@pytest.mark.both_databases
def test_revoking_holds_at_once_and_ends_the_keys_streams(service):
    bearer = {"X-API-Key": "", "Authorization": f"Bearer {new_key(service, 'wall/screen', 'viewer')}"}
    assert service.http.get("/me", headers=bearer).json()["name"] == "wall/screen"
    assert_problem(service.http.post("/admin/keys", json={"name": "wall/screen", "role": "admin"}), 409, "key_exists")
    with service.http.stream("GET", "/events/stream", headers=bearer) as stream:
        assert service.http.delete("/admin/keys/wall%2Fscreen").status_code == 204
        service.add_camera("news", "missing.mp4")
        assert b"news" not in stream.read()
    assert_problem(service.http.get("/me", headers=bearer), 401, "unauthorized")
    assert_problem(service.http.delete("/admin/keys/admin"), 409, "key_from_settings")


def test_a_short_admin_key_is_refused_unshown(tmp_path):
    with pytest.raises(RuntimeError, match="GAITWATCH_ADMIN_KEY needs at least 12 characters") as refusal:
        Service(tmp_path, admin_key="guessable").__exit__()
    assert "guessable" not in str(refusal.value)


def test_unsetting_the_admin_key_does_not_revive_the_printed_one(tmp_path):
    def start(configured):
        with closing(Database(Settings(data_dir=tmp_path))) as database:
            keys = KeyStore(database, configured)
            return keys.make_first(), keys.holder(printed.key.encode())

    with closing(Database(Settings(data_dir=tmp_path))) as database:
        printed = KeyStore(database).make_first()
    assert start(SecretStr(KEY)) == (None, None)
    made, holder_of_printed = start(None)
    assert holder_of_printed is None and made.key != printed.key


def test_failures_are_slowed_for_each_address_alone():
    throttle = Throttle()
    waits = [throttle.wait_s("guesser") for _ in range(30)]
    slowed = [wait for wait in waits[FREE_FAILURES:] if wait is not None]
    assert waits[:FREE_FAILURES] == [0] * FREE_FAILURES and slowed == sorted(slowed) and slowed[0] > 0
    assert waits[-1] is None and throttle.wait_s("someone else") == 0


@pytest.mark.needs("openssl")
def test_over_tls_with_a_lost_key_and_a_guesser(tmp_path):
    files = self_signed(tmp_path)
    with Service(tmp_path, admin_key="", **files) as service:
        assert service.address.startswith("https://")
        lost = re.search(r"once: (\S+)", service.log)[1]
        found = re.search(r"once: (\S+)", service.cli("reset-admin-key").stdout)[1]
        assert service.cli("status", key=found).returncode == 5  # nobody has vouched for the certificate
        assert service.cli("status", key=lost, ca_file=files["tls_cert"]).returncode == 6
        service.http.headers["X-API-Key"] = found
        assert_problem(service.http.delete("/admin/keys/admin"), 409, "last_admin_key")

        def guess():
            answers.append(service.http.get("/me", headers={"X-API-Key": "guess"}).status_code)

        answers, guessers = [], [threading.Thread(target=guess) for _ in range(25)]
        for guesser in guessers:
            guesser.start()
        wait_for(lambda: 429 in answers)
        assert service.get("/me")["role"] == "admin" and len(answers) < 25
        for guesser in guessers:
            guesser.join()
        assert set(answers) == {401, 429}
    mismatched = run_cli("serve", port=0, data_dir=tmp_path / "unused", tls_cert=files["tls_key"])
    assert "pair of PEM files" in mismatched.stderr and not (tmp_path / "unused").exists()


@pytest.mark.both_databases
def test_the_audit_log_says_who_did_what(service, clip):
    service.http.headers["X-API-Key"] = new_key(service, "desk", "admin")
    try:
        service.enrol("new", clip(4))
        service.identify(clip(4, 2))
        service.upload("/verify", clip(1), subject="new")
        service.add_camera("door", "rtsp://user:camera-secret@127.0.0.1:9/a", paused=True)
        service.http.patch("/admin/cameras/door", json={"password": "camera-secret"})
        service.http.get("/events/export")
    finally:
        service.http.headers["X-API-Key"] = KEY
    first = service.get("/admin/audit", actor="desk", limit=4)
    entries = first["items"] + service.get("/admin/audit", actor="desk", after=first["next"])["items"]
    assert [(entry["action"], entry["subject"], entry["details"]) for entry in reversed(entries)] == [
        ("subject.enrol", "new", {"walks": 1}),
        ("identify", "new", {"walks": 1, "far": 0.01, "sha256": [sha256(clip(4, 2))]}),
        ("verify", "new", {"verified": False, "far": 0.01, "sha256": [sha256(clip(1))]}),
        ("camera.add", None, {"camera": "door"}),
        ("camera.change", None, {"camera": "door", "fields": ["password"]}),
        ("events.export", None, {}),
    ]
    assert len(service.get("/admin/audit", subject="new")["items"]) == 3


def test_requests_are_logged_and_counted_without_naming_anyone(service):
    path = "/admin/subjects/secret-person/walks/admin"
    answer = service.http.delete(path, headers={"X-Request-ID": "trace-7"})
    assert answer.headers["x-request-id"] == "trace-7"
    assert len(service.http.get("/me", headers={"X-Request-ID": '"} forged'}).headers["x-request-id"]) == 32
    (line,) = (json.loads(line) for line in service.log.splitlines() if "trace-7" in line)
    route = "/api/v1/admin/subjects/{id}/walks/{walk}"
    assert (line["route"], line["status"], line["key"]) == (route, 404, "admin")
    metrics = service.http.get(f"{service.address}/metrics").text
    assert f'gaitwatch_http_requests_total{{method="DELETE",route="{route}",status="404"}}' in metrics
    assert "gaitwatch_subjects 3.0" in metrics and "secret-person" not in metrics + service.log


@pytest.mark.both_databases
def test_one_switch_pauses_all_recognition(service, clip):
    service.replay("door", clip(1), loop=True)
    service.await_state("door", "online")
    messages, workers = service.listen(), set(service.processes())
    assert service.http.put("/admin/recognition", json={"paused": True}).json()["paused"]
    assert service.camera("door")["state"] == "paused" and len(workers - set(service.processes())) == 1
    wait_for(lambda: "paused" in [message.get("state") for message in messages])
    assert_problem(service.upload("/identify", clip(1)), 409, "recognition_paused")
    assert_problem(service.upload("/verify", clip(1), subject="one"), 409, "recognition_paused")
    assert service.enrol("new", clip(1, 2))["warnings"] == []
    service.http.put("/admin/recognition", json={"paused": False})
    service.await_state("door", "online")


def test_a_verify_only_site_with_tight_limits(tmp_path, clip):
    with Service(tmp_path, verify_only=True, max_uploads=2) as service:
        service.enrol("one", clip(1))
        assert service.enrol("twin", clip(1, 2))["warnings"] == []
        assert service.upload("/verify", clip(1, 2), subject="twin").json()["verified"]
        assert_problem(service.upload("/identify", clip(1)), 403, "verify_only")
        assert_problem(service.http.post("/admin/cameras", json={"id": "a", "url": "a.mp4"}), 403, "verify_only")

        stalled = [begin_request(service, "POST", "/api/v1/verify?subject=one", KEY) for _ in range(2)]
        time.sleep(0.5)
        refused = service.upload("/verify", clip(1), subject="one")
        assert_problem(refused, 429, "too_many_requests")
        assert "2 uploads" in refused.json()["detail"] and service.get("/status")["verify_only"]
        for connection in stalled:
            connection.close()
        wait_for(lambda: service.upload("/verify", clip(1), subject="one").is_success)
        assert "Traceback" not in service.log
