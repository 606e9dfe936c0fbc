import os
import shutil
from functools import cache

import pytest
from hypothesis import settings

from benchmarks import datasets
from benchmarks.service import Service
from gaitwatch.processes import use_one_core
from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
use_one_core()


def pytest_runtest_setup(item):
    for need in (need for mark in item.iter_markers("needs") for need in mark.args):
        if not (datasets.DATA.is_dir() if need == "data" else shutil.which(need)):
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
def running_service(tmp_path_factory, clip):
    with Service(tmp_path_factory.mktemp("service"), max_upload_mb=20) as service:
        for walker, subject in enumerate(("one", "two", "three"), 1):
            service.enrol(subject, clip(walker, 0), clip(walker, 1))
        yield service


@pytest.fixture
def service(running_service):
    """Walkers 1 to 3 are enrolled as one, two and three. What a test adds is removed after it."""
    http = running_service.http
    yield running_service
    for camera in http.get("/cameras").json()["items"]:
        http.delete(f"/admin/cameras/{camera['id']}").raise_for_status()
    for people in ("/admin/subjects", "/admin/calibration/people"):
        for subject in http.get(people).json()["items"]:
            if subject["id"] not in ("one", "two", "three"):
                http.delete(f"{people}/{subject['id']}").raise_for_status()
    assert "Traceback" not in running_service.log
