"""Real database servers, brokers and proxies on loopback, which can be killed and started again."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg

from harness.certificates import self_signed
from harness.rtsp import free_port, is_listening
from harness.service import wait_for

# Debian keeps servers off a user's PATH.
SERVER_FOLDERS = ["/usr/sbin", *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)]
# PostgreSQL refuses to run as root.
UNPRIVILEGED: dict[str, Any] = {"user": "nobody"} if os.name == "posix" and os.geteuid() == 0 else {}


def program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *SERVER_FOLDERS]))


class Server:
    """A real server's process on loopback."""

    stop_signal = signal.SIGKILL

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="gaitwatch-server-"))
        if UNPRIVILEGED:
            shutil.chown(self.folder, **UNPRIVILEGED)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder)

    def command(self) -> list[Any]:
        raise NotImplementedError

    def is_ready(self) -> bool:
        return is_listening(self.port)

    def start(self) -> None:
        name, *arguments = self.command()
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [program(name) or name, *map(str, arguments)], stdout=log, stderr=log, cwd=self.folder, **UNPRIVILEGED
            )
        wait_for(self.is_ready)

    def kill(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Its kernel still accepts connections and acknowledges what is sent, so TCP notices nothing."""
        first = psutil.Process(self.process.pid)
        first.suspend()
        family = [first, *first.children()]
        try:
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.suspend()
            yield
        finally:
            for each in family:
                with suppress(psutil.NoSuchProcess):
                    each.resume()


class Postgres(Server):
    """A real PostgreSQL."""

    stop_signal = signal.SIGQUIT  # a crash, which also ends its child processes

    def __init__(self) -> None:
        super().__init__()
        options = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([program("initdb"), *options], cwd=self.folder, capture_output=True, check=True, **UNPRIVILEGED)

    def command(self) -> list[Any]:
        return ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def is_ready(self) -> bool:
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self) -> str:
        name = f"site_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def through(self, port: int, url: str) -> str:
        """The same database, by way of a proxy on this port."""
        return url.replace(f":{self.port}/", f":{port}/")

    def _url(self, database: str) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"


class PgBouncer(Server):
    """In its strictest usual mode, where each transaction may get another connection to the server."""

    def __init__(self, postgres: Postgres) -> None:
        super().__init__()
        self._postgres = postgres

    def command(self) -> list[Any]:
        lines = [
            "[databases]",
            f"* = host=127.0.0.1 port={self._postgres.port} user=postgres",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            "server_round_robin = 1",
        ]
        (self.folder / "config").write_text("\n".join(lines) + "\n")
        return ["pgbouncer", "config"]


class Nginx(Server):
    """A real nginx."""

    stop_signal = signal.SIGTERM  # it then ends its workers

    def __init__(self, locations: str) -> None:
        super().__init__()
        self._locations = locations

    def command(self) -> list[Any]:
        folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        server = f"server {{ listen 127.0.0.1:{self.port};\n{self._locations} }}"
        config = f"daemon off; pid pid; events {{}} http {{ access_log access.log; {folders} {server} }}"
        (self.folder / "config").write_text(config)
        return ["nginx", "-p", self.folder, "-c", "config", "-e", "stderr"]


class Nats(Server):
    """A real NATS with JetStream."""

    def __init__(self) -> None:
        super().__init__()
        self.monitor_port = free_port()

    @property
    def url(self) -> str:
        return f"nats://gaitwatch:broker%2Fpassword@127.0.0.1:{self.port}"

    def command(self) -> list[Any]:
        login = ["--user", "gaitwatch", "--pass", "broker/password"]
        return [
            "nats-server",
            "-a",
            "127.0.0.1",
            "-p",
            self.port,
            "-m",
            self.monitor_port,
            "-js",
            "-sd",
            self.folder,
            *login,
        ]


class Mosquitto(Server):
    """A real MQTT broker."""

    stop_signal = signal.SIGTERM  # it then saves its subscribers' sessions

    @property
    def url(self) -> str:
        return f"mqtt://127.0.0.1:{self.port}"

    def command(self) -> list[Any]:
        lines = [f"listener {self.port} 127.0.0.1", "allow_anonymous true", "persistence true"]
        (self.folder / "config").write_text("\n".join(lines) + "\n")
        return ["mosquitto", "-c", "config"]


class TlsMosquitto(Mosquitto):
    """It also listens with TLS, on a second port, under a certificate of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.tls_port = free_port()
        self.certificate = self_signed(self.folder)
        self.certificate["tls_key"].chmod(0o644)  # the server may run as another user

    @property
    def url(self) -> str:
        return f"mqtts://127.0.0.1:{self.tls_port}"

    def command(self) -> list[Any]:
        command = super().command()
        with (self.folder / "config").open("a") as config:
            config.write(f"listener {self.tls_port} 127.0.0.1\ncertfile cert.pem\nkeyfile key.pem\n")
        return command
