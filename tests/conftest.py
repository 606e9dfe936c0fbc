import os
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import settings

from gaitwatch.client.transport import path_of
from gaitwatch.pipeline.observation import Observation
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film
from harness import datasets, rendered
from harness.servers import Postgres, program
from harness.service import Service

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
use_one_core()

ENROLLED = ("one", "two", "three")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["sqlite", pytest.param("postgres", marks=pytest.mark.needs("postgres"))])


def pytest_runtest_setup(item):
    for need in (need for mark in item.iter_markers("needs") for need in mark.args):
        if not (datasets.DATA.is_dir() if need == "data" else program(need)):
            reason = f"needs the public data sets in {datasets.DATA}" if need == "data" else f"needs {need} on PATH"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """clip(walker, day): that rendered walker crossing once. Odd days go the other way."""
    folder = tmp_path_factory.mktemp("clips")

    @cache
    def filmed(walker, day=0):
        crossing = Crossing(Walker.numbered(walker).on_day(day), PASS_S / 2, 180 * day)
        return film(folder / f"walker-{walker}-day-{day}.mp4", [crossing], PASS_S)

    return filmed


@pytest.fixture(scope="session")
def two_at_once(tmp_path_factory):
    """Walker 1 twice over, one following the other."""
    crossings = [Crossing(Walker.numbered(1).on_day(4), 3.2), Crossing(Walker.numbered(1).on_day(6), 4.6)]
    return film(tmp_path_factory.mktemp("pair") / "pair.mp4", crossings, 8)


@pytest.fixture(scope="session")
def observation():
    """observation(walker, day): a rendered walk as a worker reports it for enrolment, without any video."""
    return cache(lambda walker, day=0: Observation.of(rendered.walk(walker, day), keep_outlines=True))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture
def new_database(backend, request):
    """Gives the settings that name an empty database."""
    return lambda: {"database_url": request.getfixturevalue("postgres").new_database()} if backend == "postgres" else {}


@pytest.fixture(scope="session")
def running_services():
    with ExitStack() as stack:
        yield {}, stack


@pytest.fixture
def service(backend, new_database, running_services, tmp_path_factory, clip):
    """Walkers 1 to 3 are enrolled as one, two and three. What a test adds is removed after it."""
    started, stack = running_services
    if backend not in started:
        folder = tmp_path_factory.mktemp("service")
        started[backend] = stack.enter_context(Service(folder, max_upload_mb=20, **new_database()))
        for walker, subject in enumerate(ENROLLED, 1):
            started[backend].enrol(subject, clip(walker, 0), clip(walker, 1))
    yield (service := started[backend])
    service.http.put("/admin/recognition", json={"paused": False})
    for camera in service.get("/cameras")["items"]:
        service.http.delete(path_of("admin", "cameras", camera["id"])).raise_for_status()
    for listing in ("/admin/subjects", "/admin/calibration/people", "/admin/webhooks", "/admin/keys"):
        for item in service.get(listing)["items"]:
            if (name := item.get("id") or item["name"]) not in (*ENROLLED, "admin"):
                service.http.delete(listing + path_of(name)).raise_for_status()
    assert "Traceback" not in service.log
