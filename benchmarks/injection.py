"""The faults of benchmarks.faults, and the two services that suffer them."""

import resource
import socket
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
import psycopg

from gaitwatch.storage.codec import new_key_text
from gaitwatch.storage.postgres import WRITERS_LOCK
from harness.relay import Relay
from harness.rtsp import free_port
from harness.servers import Nats, Postgres, Server
from harness.service import Service, wait_for

NO_ANSWER = "no answer"
DATABASE = ("database_unavailable", "not_responding")
DISK_MB = 64
DESCRIPTORS = 1024


@dataclass(frozen=True)
class Fault:
    name: str
    inject: Callable[[], AbstractContextManager[object]]
    explains: Sequence[str] = ()  # what requests and /health may answer until the service has recovered
    stops_work: bool = False  # then /health must not say ok while it lasts


class Target:
    """A service that comes back at the same address."""

    def __init__(self, name: str, folder: Path, under: Sequence[str] = (), **settings: object) -> None:
        self.name = name
        self._port = free_port()
        limited = [*under, "prlimit", f"--nofile={DESCRIPTORS}"]
        self._start = partial(Service, folder / name, under=limited, port=self._port, **settings)
        self._service = self._start()
        self.address = self._service.address

    def faults(self) -> list[Fault]:
        return [
            Fault("analysis workers killed", self._workers_killed),
            Fault("every child process killed", self._children_killed, ["workers_unavailable", "not_responding"]),
            Fault("kill -9", self.killed, [NO_ANSWER], stops_work=True),
            Fault("SIGTERM", self._stopped, [NO_ANSWER, "shutting_down"], stops_work=True),
            Fault("silent sockets", self._silent_sockets),
        ]

    @contextmanager
    def killed(self) -> Iterator[None]:
        self._service.process.kill()
        self._service.process.wait()
        with self._stopped():
            yield

    def close(self) -> None:
        self._service.__exit__()

    @contextmanager
    def _stopped(self) -> Iterator[None]:
        self.close()
        yield
        self._service = self._start()

    @contextmanager
    def _workers_killed(self) -> Iterator[None]:
        _kill([worker for child in self._service.process.children() for worker in child.children()])
        yield

    @contextmanager
    def _children_killed(self) -> Iterator[None]:
        _kill(self._service.processes()[1:])
        yield

    @contextmanager
    def _silent_sockets(self) -> Iterator[None]:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        with ExitStack() as stack:
            for _ in range(DESCRIPTORS + 6):
                stack.enter_context(socket.create_connection(("127.0.0.1", self._port)))
            yield


@contextmanager
def single_service_faults(folder: Path) -> Iterator[tuple[Target, list[Fault]]]:
    with _small_disk(folder / "disk") as (entering, disk):
        # In its namespace the service is root, who ignores permissions unless it gives up the right to.
        under = [*entering, "setpriv", "--bounding-set=-dac_override"]
        with closing(Target("single", folder, under, data_dir=folder / "disk" / "data")) as target:
            own = [
                Fault("data folder away", partial(_moved_away, disk / "data"), DATABASE, stops_work=True),
                Fault("key file away", partial(_moved_away, disk / "data/encryption.key"), DATABASE, stops_work=True),
                Fault("data folder read-only", partial(_read_only, disk / "data"), DATABASE, stops_work=True),
                Fault("disk full", partial(_filled, disk), ["disk_full"], stops_work=True),
            ]
            yield target, [*target.faults(), *own]


@contextmanager
def replica_faults(folder: Path) -> Iterator[tuple[Target, list[Fault]]]:
    with Postgres() as postgres, Nats() as nats, Relay(postgres.port) as network:
        url = postgres.new_database()
        relayed = postgres.through(network.port, url)
        target = Target("replica", folder, database_url=relayed, nats_url=nats.url, cluster_key=new_key_text())
        with closing(target):
            own = [
                Fault("PostgreSQL frozen", postgres.frozen, DATABASE, stops_work=True),
                Fault("PostgreSQL crashed", partial(_down, postgres), DATABASE, stops_work=True),
                Fault("connections forgotten", partial(_forgotten, network), DATABASE),
                Fault("write lock held", partial(_write_lock_held, url), ["not_responding"], stops_work=True),
                Fault("NATS killed", partial(_down, nats)),
                Fault("NATS frozen", nats.frozen),
            ]
            yield target, [*target.faults(), *own]


@contextmanager
def _small_disk(path: Path) -> Iterator[tuple[list[str], Path]]:
    """Gives the command that enters its namespace, and its path from outside."""
    path.mkdir()
    mounting = f'mount -t tmpfs -o size={DISK_MB}m none "$0" && touch "$0/mounted" && exec cat'
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", mounting, path], stdin=subprocess.PIPE) as holder:
        outside = Path(f"/proc/{holder.pid}/root{path}")
        wait_for((outside / "mounted").exists)
        yield ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"], outside


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@contextmanager
def _moved_away(path: Path) -> Iterator[None]:
    away = path.rename(path.with_name("away"))
    yield
    away.rename(path)


@contextmanager
def _read_only(folder: Path) -> Iterator[None]:
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@contextmanager
def _filled(disk: Path) -> Iterator[None]:
    """It stays full, as when a runaway log takes whatever is freed."""
    filling = 'while [ -e "$0" ]; do cat /dev/zero >&3; sleep 0.01; done 3>> "$0" 2> /dev/null'
    (disk / "filler").touch()
    with subprocess.Popen(["sh", "-c", filling, disk / "filler"]):
        try:
            wait_for(lambda: psutil.disk_usage(str(disk)).free == 0)
            yield
        finally:
            (disk / "filler").unlink()


@contextmanager
def _down(server: Server) -> Iterator[None]:
    server.kill()
    yield
    server.start()


@contextmanager
def _forgotten(network: Relay) -> Iterator[None]:
    network.forget_connections()
    yield


@contextmanager
def _write_lock_held(url: str) -> Iterator[None]:
    with psycopg.connect(url) as rival:
        rival.execute("SELECT pg_advisory_xact_lock(%s)", [WRITERS_LOCK])
        yield
