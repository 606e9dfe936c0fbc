"""What a program that uses the client can rely on."""

from urllib.parse import urlsplit

import pytest

import gaitwatch
from gaitwatch.errors import InputError, OutageError, UnavailableError
from harness.rtsp import free_port
from harness.servers import Nginx
from harness.service import KEY


@pytest.mark.needs("nginx")
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_key_for_this_machine_goes_to_no_proxy(service, monkeypatch, host):
    with Nginx("return 418;") as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        with gaitwatch.Client(f"{host}:{urlsplit(service.address).port}", KEY) as client:
            assert client.status().subjects == 3
        with gaitwatch.Client("elsewhere.invalid", KEY) as client, pytest.raises(UnavailableError, match="418"):
            client.status()


def test_an_outage_is_not_bad_input_but_a_clients_caller_can_catch_both_as_one():
    assert not issubclass(OutageError, InputError)
    with gaitwatch.Client(f"127.0.0.1:{free_port()}", KEY) as client, pytest.raises(InputError) as caught:
        client.status()
    assert isinstance(caught.value, UnavailableError) and isinstance(caught.value, OutageError)
