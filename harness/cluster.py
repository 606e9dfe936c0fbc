"""A real cluster on loopback: PostgreSQL, NATS, API replicas and workers."""

import re
import subprocess
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Self

import psutil

from gaitwatch.storage.codec import new_key_text
from harness.servers import Nats, Postgres
from harness.service import Service, variables, wait_for


class WorkerProcess:
    """A running `gaitwatch worker`."""

    def __init__(self, log_file: Path, command: list[str], **settings: object) -> None:
        self.log_file = log_file
        self.labels = settings.get("labels")
        with log_file.open("w") as log:
            arguments = [sys.executable, "-m", *command]
            self.process = psutil.Popen(arguments, env=variables(settings), stdout=log, stderr=subprocess.STDOUT)

    @property
    def name(self) -> str:
        """Waits until it is ready."""
        return wait_for(lambda: re.search(r"worker (\S+) is ready", self.log_file.read_text()), 60)[1]

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def close(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)


class Cluster:
    """PostgreSQL and NATS, to which replicas and workers are added."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.media = folder / "media"
        self.replicas: list[Service] = []
        self.workers: list[WorkerProcess] = []
        self._parts = ExitStack()
        self._replica_numbers = count()
        self._worker_numbers = count()

    def __enter__(self) -> Self:
        self.media.mkdir(parents=True)
        self.postgres = self._parts.enter_context(Postgres())
        self.nats = self._parts.enter_context(Nats())
        self.shared = {"nats_url": self.nats.url, "cluster_key": new_key_text(), "media_dir": self.media}
        self.storage = {"database_url": self.postgres.new_database(), "encryption_key": new_key_text()}
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    def forget_ended(self) -> None:
        self.replicas = [each for each in self.replicas if each.process.poll() is None]
        self.workers = [each for each in self.workers if each.process.is_running()]

    def add_replica(self, **settings: object) -> Service:
        replica = Service(
            self.folder / f"replica-{next(self._replica_numbers)}", **self.shared, **self.storage, **settings
        )
        self.replicas.append(self._parts.enter_context(replica))
        return replica

    def add_worker(self, command: tuple[str, ...] = ("gaitwatch", "worker"), **settings: object) -> WorkerProcess:
        worker = WorkerProcess(
            self.folder / f"worker-{next(self._worker_numbers)}.log", [*command], **self.shared, **settings
        )
        self._parts.callback(worker.close)
        self.workers.append(worker)
        return worker
