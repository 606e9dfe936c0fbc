"""A real gaitwatch service in its own process, on loopback."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import psutil

from gaitwatch.client.transport import path_of
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database

KEY = "key-for-tests"
ADDRESS = re.compile(r"https?://127\.0\.0\.1:\d+")
Value = TypeVar("Value")


def wait_for(condition: Callable[[], Value], timeout_s: float = 30) -> Value:
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {timeout_s} s")
        time.sleep(0.05)
    return value


def variables(settings: Mapping[str, object]) -> dict[str, str]:
    return os.environ | {f"GAITWATCH_{name.upper()}": str(value) for name, value in settings.items()}


def run_cli(*arguments: object, **settings: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "gaitwatch", *map(str, arguments)]
    return subprocess.run(command, env=variables(settings), capture_output=True, text=True, stdin=subprocess.DEVNULL)


class Service:
    """A real `gaitwatch serve` on loopback, with an HTTP client."""

    def __init__(
        self, folder: Path, command: Sequence[str] = ("serve",), under: Sequence[str] = (), **settings: object
    ) -> None:
        """`under` is a program that starts the service, with its arguments."""
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = folder / "data"
        self.log_file = folder / "service.log"
        self.media = self.data_dir / "media"
        settings = {"admin_key": KEY, "data_dir": self.data_dir, "port": 0} | settings
        with self.log_file.open("w") as log:
            arguments = [*under, sys.executable, "-m", "gaitwatch", *command]
            self.process = psutil.Popen(arguments, env=variables(settings), stdout=log, stderr=subprocess.STDOUT)
        wait_for(lambda: ADDRESS.search(self.log) or self.process.poll() is not None, 120)
        if not (address := ADDRESS.search(self.log)):
            raise RuntimeError(self.log)
        self.address = address[0]
        trust = ssl.create_default_context(cafile=str(settings["tls_cert"])) if "tls_cert" in settings else False
        self.http = httpx.Client(
            base_url=f"{self.address}/api/v1", headers={"X-API-Key": KEY}, timeout=120, verify=trust
        )
        self.http.get(f"{self.address}/health").raise_for_status()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)

    @property
    def log(self) -> str:
        return self.log_file.read_text()

    def cli(self, *arguments: object, **settings: object) -> subprocess.CompletedProcess[str]:
        return run_cli(*arguments, **{"server": self.address, "key": KEY, "data_dir": self.data_dir} | settings)

    def get(self, path: str, **query: Any) -> Any:
        return self.http.get(path, params=query).raise_for_status().json()

    def upload(self, path: str, *clips: Path, **query: Any) -> httpx.Response:
        return self.http.post(path, params=query, files=[("file", (clip.name, clip.read_bytes())) for clip in clips])

    def enrol(self, subject: str, *clips: Path, **query: Any) -> Any:
        path = path_of("admin", "subjects", subject, "clips")
        return self.upload(path, *clips, **query).raise_for_status().json()

    def identify(self, clip: Path, **query: Any) -> Any:
        return self.upload("/identify", clip, **query).raise_for_status().json()

    def add_camera(self, camera: str, url: str, **more: object) -> Any:
        return self.http.post("/admin/cameras", json={"id": camera, "url": url, **more}).raise_for_status().json()

    def replay(self, camera: str, clip: Path, **more: object) -> Any:
        """Adds a camera that plays this clip."""
        return self.add_camera(camera, Path(shutil.copy(clip, self.media / f"{uuid.uuid4().hex}.mp4")).name, **more)

    def camera(self, camera: str) -> Any:
        return self.get(path_of("cameras", camera))

    def await_state(self, camera: str, state: str, timeout_s: float = 30) -> Any:
        return wait_for(lambda: (status := self.camera(camera))["state"] == state and status, timeout_s)

    def events(self, **query: Any) -> Any:
        return self.get("/events", limit=1000, **query)["items"]

    def listen(self, last_event_id: int | None = None, **query: Any) -> list[dict[str, Any]]:
        """A list that fills with the stream's messages, each with its `type` and the time it `arrived`."""
        messages: list[dict[str, Any]] = []
        headers = {} if last_event_id is None else {"Last-Event-ID": str(last_event_id)}
        stream = self.http.send(
            self.http.build_request("GET", "/events/stream", params=query, headers=headers), stream=True
        )

        def read() -> None:
            kind = ""
            with suppress(httpx.HTTPError):
                for line in stream.iter_lines():
                    name, _, value = line.partition(": ")
                    if name == "event":
                        kind = value
                    elif name == "data":
                        messages.append(json.loads(value) | {"type": kind, "arrived": time.time()})

        threading.Thread(target=read, daemon=True).start()
        return messages

    def database(self) -> AbstractContextManager[Database]:
        """Its SQLite database, opened beside it."""
        return closing(Database(Settings(data_dir=self.data_dir), "beside"))

    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def camera_workers(self) -> list[psutil.Process]:
        """Those of its processes that hold a connection to a camera."""
        return [each for each in self.processes()[1:] if each.net_connections("tcp")]

    def cpu_s(self) -> float:
        return sum(sum(each.cpu_times()[:4]) for each in self.processes())
