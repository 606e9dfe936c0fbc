"""Runs a site under uvicorn until it is told to stop."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing

import uvicorn

from gaitwatch.api.app import create_app
from gaitwatch.errors import InputError
from gaitwatch.processes import use_one_core
from gaitwatch.settings import Settings
from gaitwatch.site.site import Site

SHUTDOWN_S = 5


def serve(settings: Settings, on_ready: Callable[[Site, str], None]) -> None:
    """`on_ready` gets the site and its address, just before requests are answered."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("gaitwatch").setLevel(logging.INFO)
    # uvicorn raises the signal again when it has stopped; exiting lets the site close.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    use_one_core()
    with _bound(settings.host, settings.port) as listener, closing(Site(settings)) as site:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        # Paths name subjects, so there is no access log.
        config = uvicorn.Config(
            create_app(site), log_config=None, access_log=False, timeout_graceful_shutdown=SHUTDOWN_S
        )
        listener.listen()
        on_ready(site, f"http://{host}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Bound before the site starts, so that a taken port changes nothing."""
    try:
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        raise InputError(
            "cannot_listen", f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from None
    return listener
