"""A service behind nginx, and a client that is told to use a proxy."""

import re

import httpx
import pytest

import gaitwatch
from gaitwatch.errors import InputError, UnavailableError
from harness.browser import Console, chromium
from harness.datasets import REPOSITORY
from harness.servers import Nginx
from harness.service import KEY

pytestmark = pytest.mark.needs("nginx")


@pytest.fixture
def documented_proxy(service):
    (locations,) = re.findall(r"```nginx\n(.*?)```", (REPOSITORY / "docs" / "running.md").read_text(), re.DOTALL)
    with Nginx(locations.replace("http://127.0.0.1:8000", service.address)) as nginx:
        yield f"http://127.0.0.1:{nginx.port}/gaitwatch"
        assert (nginx.folder / "access.log").read_text() == ""


@pytest.fixture
def large_clip(clip, tmp_path):
    """Over nginx's default limit of 1 MB."""
    padding = (2**21).to_bytes(4) + b"free" + bytes(2**21 - 8)
    (tmp_path / "large.mp4").write_bytes(clip(4).read_bytes() + padding)
    return tmp_path / "large.mp4"


def test_the_documented_proxy_carries_large_clips_odd_ids_and_streams(documented_proxy, service, large_clip):
    assert service.cli("enrol", "a/b c?é%", large_clip, server=documented_proxy).returncode == 0
    assert service.get("/admin/subjects", search="/")["items"][0]["id"] == "a/b c?é%"
    with httpx.stream("GET", f"{documented_proxy}/api/v1/events/stream", headers={"X-API-Key": KEY}) as stream:
        service.add_camera("news", "missing.mp4")
        assert b"news" in next(stream.iter_bytes())


@pytest.mark.needs("chromium")
def test_the_api_page_and_the_console_work_below_a_path(documented_proxy):
    with chromium() as browser:
        docs = Console(browser, f"{documented_proxy}/docs")
        docs.page.get_by_text("/health", exact=True).click(timeout=20_000)
        docs.click("Try it out")
        with docs.page.expect_response(re.compile("/health")) as answer:
            docs.click("Execute")
        assert (answer.value.url, answer.value.status) == (f"{documented_proxy}/health", 200)
        console = Console(browser, f"{documented_proxy}/")
        console.sign_in(KEY)
        console.open("Subjects")
        console.sees("three")
        assert docs.errors == console.errors == []


def test_a_proxys_own_refusals_are_explained(service, large_clip):
    locations = f"location / {{ proxy_pass {service.address}; }} location /down/ {{ return 502; }}"
    with Nginx(locations) as nginx:
        address = f"http://127.0.0.1:{nginx.port}"
        with gaitwatch.Client(address, KEY) as client, pytest.raises(InputError, match="client_max_body_size") as error:
            client.identify(large_clip)
        assert error.value.code == "too_large"
        with gaitwatch.Client(f"{address}/down", KEY) as client, pytest.raises(UnavailableError, match="is down"):
            client.status()
