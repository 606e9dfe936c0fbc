"""Faults of processes, folders and sockets. The service goes on where it can, and /health says where it cannot."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film
from harness.answers import assert_problem
from harness.certificates import self_signed
from harness.health import health
from harness.service import Service, wait_for

# Root ignores a file's permissions unless it gives up the right to.
BOUND_BY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def analysis_workers(service):
    """The children of the fork server."""
    return [worker for child in service.process.children() for worker in child.children()]


def begin_analysis(service, clip, threads):
    """Freezes the one worker, and returns it with an identify that waits for it."""
    (worker,) = analysis_workers(service)
    before = worker.num_fds()
    answer = threads.submit(service.upload, "/identify", clip)
    while worker.num_fds() == before and not answer.done():  # until it has opened the clip
        time.sleep(0.002)
    worker.suspend()
    return worker, answer


@pytest.fixture
def lone_worker(tmp_path, clip):
    with Service(tmp_path, upload_workers=1) as service:
        service.enrol("one", clip(1))
        yield service
    assert "Traceback" not in service.log


@pytest.fixture
def scratch():
    """A short path, since the service keeps a socket in TMPDIR."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def test_killed_idle_workers_are_replaced(lone_worker, clip):
    for victims in (analysis_workers, lambda service: service.processes()[1:]):
        for process in victims(lone_worker):
            process.kill()
        time.sleep(0.5)
        assert lone_worker.identify(clip(1, 2))["walks"][0]["subject"] == "one"
        assert health(lone_worker) == "ok"


def test_a_clip_whose_worker_is_killed_is_analysed_again(lone_worker, clip):
    with ThreadPoolExecutor() as threads:
        worker, answer = begin_analysis(lone_worker, clip(1, 2), threads)
        assert health(lone_worker) == "ok"  # busy is not broken
        worker.kill()
        assert answer.result().raise_for_status().json()["walks"][0]["subject"] == "one"


def test_an_upload_that_a_stop_cuts_short_is_told_to_come_again(lone_worker, clip):
    with ThreadPoolExecutor() as threads:
        worker, answer = begin_analysis(lone_worker, clip(1, 2), threads)
        try:
            lone_worker.process.terminate()
            assert_problem(answer.result(), 503, "shutting_down")
            assert lone_worker.process.wait(30) == 0
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def test_nothing_is_acknowledged_while_the_data_folder_is_away(lone_worker, clip, tmp_path):
    service, folder = lone_worker, lone_worker.data_dir
    folder.rename(tmp_path / "away")
    assert_problem(service.upload("/admin/subjects/two/clips", clip(2)), 503, "database_unavailable")
    assert health(service) == "database_unavailable" and not folder.exists()
    shutil.copytree(tmp_path / "away", folder)  # not the file that the service has open
    assert_problem(service.upload("/admin/subjects/two/clips", clip(2)), 503, "database_unavailable")
    shutil.rmtree(folder)
    (tmp_path / "away").rename(folder)
    assert health(service) == "ok"

    (folder / "encryption.key").rename(tmp_path / "key")
    assert_problem(service.upload("/admin/subjects/two/clips", clip(2)), 503, "database_unavailable")
    (tmp_path / "key").rename(folder / "encryption.key")
    shutil.rmtree(folder / "uploads")
    assert health(service) == "ok" and service.http.get("/admin/subjects/one/export").is_success
    assert service.enrol("two", clip(2))["walk_count"] == 1


def test_read_only_folders_are_named_and_outlasted(tmp_path, clip, scratch):
    with Service(tmp_path, under=[*BOUND_BY_PERMISSIONS, "env", f"TMPDIR={scratch}"]) as service:
        service.enrol("one", clip(1))
        subprocess.run(["chmod", "-R", "a-w", service.data_dir], check=True)
        assert_problem(service.http.get("/admin/subjects/one/export"), 503, "database_unavailable")  # it is audited
        assert health(service) == "database_unavailable"
        subprocess.run(["chmod", "-R", "u+w", service.data_dir], check=True)

        scratch.chmod(0o500)
        assert_problem(service.upload("/identify", clip(1)), 503, "storage_unavailable")
        assert health(service) == "storage_unavailable"
        scratch.chmod(0o700)
        assert health(service) == "ok" and service.http.get("/admin/subjects/one/export").is_success


@pytest.mark.needs("postgres")
def test_an_export_needs_no_writable_data_folder(tmp_path, clip, postgres):
    with Service(tmp_path, under=BOUND_BY_PERMISSIONS, database_url=postgres.new_database()) as service:
        service.enrol("one", clip(1))
        subprocess.run(["chmod", "-R", "a-w", service.data_dir], check=True)
        answer = service.http.get("/admin/subjects/one/export")
        subprocess.run(["chmod", "-R", "u+w", service.data_dir], check=True)
        assert answer.is_success


def test_one_cycle_enrolled_as_three_people_stops_neither_identify_nor_a_start(tmp_path, clip):
    one_cycle = film(tmp_path / "short.mp4", [Crossing(Walker.numbered(1), PASS_S / 2)], duration_s=3.4)
    with Service(tmp_path) as service:
        for subject in "abc":
            assert [walk["cycles"] for walk in service.enrol(subject, one_cycle, force=True)["walks"]] == [1]
        before = service.identify(clip(1, 2))
        assert {each["subject"] for each in before["walks"][0]["candidates"]} == set("abc")
    with Service(tmp_path) as service:
        assert service.identify(clip(1, 2)) == before and health(service) == "ok"


def test_workers_that_cannot_be_started_are_named_and_outlasted(tmp_path, clip, scratch):
    with Service(tmp_path, under=["env", f"TMPDIR={scratch}"]) as service:
        (fork_servers_socket,) = scratch.glob("pymp-*/*")
        fork_servers_socket.rename(scratch / "away")
        for worker in analysis_workers(service):
            worker.kill()
        assert_problem(service.upload("/identify", clip(1)), 503, "workers_unavailable")
        assert health(service) == "workers_unavailable"
        (scratch / "away").rename(fork_servers_socket)
        assert health(service) == "ok" and service.identify(clip(1))["walks"]


def test_requests_that_wait_to_write_hold_up_no_reader(service, clip):
    writers = min(32, os.cpu_count() + 4)  # as many as asyncio has threads, unless it is given more
    key = {"X-API-Key": service.http.post("/admin/keys", json={"name": "desk", "role": "viewer"}).json()["key"]}
    with ThreadPoolExecutor(writers + 40) as threads:
        with closing(sqlite3.connect(service.data_dir / "gaitwatch.db", isolation_level=None)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            waiting = [threads.submit(service.upload, "/identify", clip(1)) for _ in range(writers)]
            waiting += [
                threads.submit(service.http.patch, "/admin/subjects/one", json={"name": None}) for _ in range(40)
            ]
            time.sleep(1)
            wait_for(lambda: sum(each.cpu_percent(0.2) for each in analysis_workers(service)) == 0)
            for path in ("/me", "/status"):
                assert service.http.get(path, headers=key, timeout=10).is_success
            assert health(service) == "not_responding"
            assert not any(each.done() for each in waiting)
        assert {each.result().status_code for each in waiting} == {200}
    assert health(service) == "ok"


@pytest.mark.parametrize("tls", [False, pytest.param(True, marks=pytest.mark.needs("openssl"))])
def test_silent_sockets_shut_nobody_out_and_are_dropped(tmp_path, tls):
    files = self_signed(tmp_path) if tls else {}
    few_descriptors = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
    with Service(tmp_path, under=few_descriptors, **files) as service, ExitStack() as stack:
        address = ("127.0.0.1", urlsplit(service.address).port)
        messages = service.listen()
        silent = [stack.enter_context(socket.create_connection(address, timeout=20)) for _ in range(300)]
        silent[-1].sendall(b"\x16\x03\x01" if tls else b"GET /health HTTP/1.1\r\nHo")
        assert health(service) == "ok"
        assert [each.recv(1) for each in silent[-2:]] == [b"", b""]
        service.add_camera("news", "missing.mp4")
        wait_for(lambda: messages)  # a stream is no silent socket, however old
    assert len(service.log.splitlines()) < 20


def test_silent_sockets_do_not_push_out_a_client_between_its_requests(tmp_path):
    few_descriptors = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
    with Service(tmp_path, under=few_descriptors) as service, ExitStack() as stack:
        address = ("127.0.0.1", urlsplit(service.address).port)
        client = stack.enter_context(closing(HTTPConnection(*address, timeout=20)))
        client.request("GET", "/health")
        client.getresponse().read()
        silent = [stack.enter_context(socket.create_connection(address, timeout=20)) for _ in range(100)]
        assert silent[0].recv(1) == b""  # room has been made
        client.request("GET", "/health")
        assert client.getresponse().status == 200
