"""A TCP relay on loopback, which stands for the network between a client and its server."""

import socket
import threading
from contextlib import suppress
from typing import Self


class Relay:
    """A TCP relay on loopback, for cutting a connection."""

    def __init__(self, server_port: int) -> None:
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets: list[socket.socket] = []
        self._forgotten: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for each in (self._listener, *self._sockets):
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def forget_connections(self) -> None:
        """As after a power loss: nothing more arrives on them, not even their end. New ones work."""
        self._forgotten.update(self._sockets)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                self._connect(self._listener.accept()[0])

    def _connect(self, client: socket.socket) -> None:
        try:
            server = socket.create_connection(("127.0.0.1", self._server_port))
        except ConnectionError:
            client.close()
            return
        self._sockets += [client, server]
        for source, target in ((client, server), (server, client)):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._copy, args=(source, target), daemon=True).start()

    def _copy(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(2**16):
                if source not in self._forgotten:
                    target.sendall(data)
        if source not in self._forgotten:
            with suppress(OSError):
                target.shutdown(socket.SHUT_RDWR)
