"""Accepts connections, and drops those that send no request. uvicorn would keep them until no descriptor is left."""

import asyncio
import logging
import os
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

log = logging.getLogger(__name__)

HEADER_S = 10.0  # for the TLS handshake and a request's whole header
DESCRIPTORS = 4096 if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX")  # Windows has no such limit
MAX_IDLE = min(DESCRIPTORS // 4, 4096)  # leaves the rest to requests, uploads, cameras and the database
ACCEPTED_AT_ONCE = 32  # then those that were dropped get a turn to close
RETRY_S = 1.0


class IdleSockets:
    """Those with no request in progress: new ones, and those kept alive after an answer.

    The oldest of the more numerous kind makes room, so that a flood of either leaves the other alone.
    """

    def __init__(self) -> None:
        self._new: dict[socket.socket, asyncio.TimerHandle] = {}
        self._kept_alive: dict[socket.socket, asyncio.TimerHandle] = {}

    def add(self, client: socket.socket, *, was_answered: bool) -> None:
        self.discard(client)
        deadlines = self._kept_alive if was_answered else self._new
        deadlines[client] = asyncio.get_running_loop().call_later(HEADER_S, self._drop, client)
        if len(self._new) + len(self._kept_alive) > MAX_IDLE:
            more_numerous = max(self._new, self._kept_alive, key=len)
            self._drop(next(iter(more_numerous)))

    def discard(self, client: socket.socket) -> None:
        for deadlines in (self._new, self._kept_alive):
            if deadline := deadlines.pop(client, None):
                deadline.cancel()

    def _drop(self, client: socket.socket) -> None:
        self.discard(client)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RD)  # its transport then sends what is left of an answer, and closes


class Connection(H11Protocol):
    """uvicorn's protocol, whose socket counts as idle before and between requests."""

    def watch(self, client: socket.socket, idle: IdleSockets) -> None:
        self._socket = client
        self._idle = idle
        self.app = self._answer
        idle.add(client, was_answered=False)

    def on_response_complete(self) -> None:
        self._idle.add(self._socket, was_answered=True)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle.discard(self._socket)
        super().connection_lost(exc)

    async def _answer(self, *request: Any) -> None:
        self._idle.discard(self._socket)
        await self.config.loaded_app(*request)


class Acceptor:
    """In place of asyncio's server, which hides a socket until its TLS handshake is done."""

    def __init__(self, listener: socket.socket, tls: ssl.SSLContext | None, connect: Callable[[], Connection]) -> None:
        self._listener = listener
        self._tls = tls
        self._connect = connect
        self._idle = IdleSockets()
        self._handshakes: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        """Until cancelled."""
        self._listener.setblocking(False)
        with self._listener:
            while True:
                for _ in range(ACCEPTED_AT_ONCE):
                    await self._accept()
                await asyncio.sleep(0)

    async def _accept(self) -> None:
        try:
            client, _ = await asyncio.get_running_loop().sock_accept(self._listener)
        except ConnectionError:
            return  # the client left first
        except OSError as error:
            log.error("no connection can be accepted", extra={"error": str(error)})
            await asyncio.sleep(RETRY_S)
            return
        handshake = asyncio.create_task(self._start(client))
        self._handshakes.add(handshake)
        handshake.add_done_callback(self._handshakes.discard)

    async def _start(self, client: socket.socket) -> None:
        connection = self._connect()
        connection.watch(client, self._idle)
        try:
            await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, client, ssl=self._tls)
        except OSError:  # the handshake failed
            self._idle.discard(client)
