"""Runs a site under uvicorn until it is told to stop."""

import asyncio
import signal
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import closing

import uvicorn

from gaitwatch.api.app import create_app
from gaitwatch.api.connections import Acceptor, Connection
from gaitwatch.api.limits import give_each_request_a_thread
from gaitwatch.errors import InputError
from gaitwatch.runtime.logs import start_logging
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.settings import Settings
from gaitwatch.site.site import Site

SHUTDOWN_S = 5
BACKLOG = 2048  # uvicorn's default


class Server(uvicorn.Server):
    """uvicorn, with its connections from an `Acceptor`."""

    def __init__(self, site: Site, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        # uvicorn's access log has whole paths, which name subjects.
        config = uvicorn.Config(
            create_app(site), log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=SHUTDOWN_S
        )
        super().__init__(config)
        self._settings = site.settings
        self._acceptor = Acceptor(listener, tls, lambda: Connection(config, self.server_state, self.lifespan.state))

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        give_each_request_a_thread(self._settings)
        await super().startup(sockets=[])
        self._accepting = asyncio.create_task(self._acceptor.run())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._accepting.cancel()
        await super().shutdown()


def serve(settings: Settings, on_ready: Callable[[Site, str], None]) -> None:
    """`on_ready` gets the site and its address, just before requests are answered."""
    start_logging(settings.log_format)
    # uvicorn raises the signal again when it has stopped; exiting lets the site close.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    use_one_core()
    tls = _tls(settings)
    with _bound(settings.host, settings.port) as listener, closing(Site(settings)) as site:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        server = Server(site, listener, tls)
        listener.listen(BACKLOG)
        on_ready(site, f"{'https' if tls else 'http'}://{host}:{listener.getsockname()[1]}")
        server.run()


def _tls(settings: Settings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except ssl.SSLError:
        message = "The TLS certificate and key must be a pair of PEM files, and the key must have no passphrase."
        raise InputError("bad_setting", message) from None
    return context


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
