"""Keeps one camera's worker alive, and passes on what it reports."""

import logging
import random
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import Empty, SimpleQueue

from gaitwatch.cameras.health import Health
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import CameraObservation, Command, Heartbeat, OnWalk, StreamState, WorkerConfig
from gaitwatch.cameras.walk_queue import WalkQueue
from gaitwatch.cameras.worker import watch
from gaitwatch.errors import ConflictError, InputError
from gaitwatch.gait.walk import Skipped
from gaitwatch.runtime import processes
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.schema.events import StateChange

log = logging.getLogger(__name__)

STARTING_S = 30.0  # for a first heartbeat, when many workers start at once
HUNG_AFTER_S = 5.0
RESTART_PAUSE_S = 1.5
PICTURE_WAIT_S = 4.0
LAST_EVENT_WAIT_S = 1.0  # so that whoever sees a file end finds its last event

OnChange = Callable[[StateChange], None]


class Supervisor(threading.Thread):
    """The thread that starts one camera's worker process, and replaces it if it dies or hangs."""

    def __init__(self, config: CameraConfig, media_folder: Path, on_walk: OnWalk, on_change: OnChange) -> None:
        super().__init__(name=f"camera {config.id}", daemon=True)
        self.config = config
        self.health = Health(config.far)
        self._media_folder = media_folder
        self._on_change = on_change
        self._walks = WalkQueue(config.id, on_walk, self.health.note_recording)
        self._stopping = threading.Event()
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._using_worker = threading.RLock()
        self._awaiting_picture = threading.Lock()
        self._pictures: SimpleQueue[LiveView] = SimpleQueue()

    def run(self) -> None:
        self._announce()
        while not self._stopping.is_set():
            try:
                self._run_worker()
                error = "The camera's worker stopped, and is being replaced."
            except (InputError, OSError) as refusal:
                error = str(refusal)
            if not self._stopping.is_set():
                self._receive(Heartbeat(StreamState.OFFLINE, error, reconnects=1))
                self._stopping.wait(RESTART_PAUSE_S * random.uniform(0.6, 1))
        self._walks.close()

    def stop(self) -> None:
        with self._using_worker:
            self._stopping.set()
            if self._worker:
                self._worker[0].kill()

    def picture(self, command: Command) -> LiveView:
        """The latest frame."""
        with self._awaiting_picture, suppress(Empty):
            if self.health.beat.state is StreamState.ONLINE:
                self._pictures = SimpleQueue()
                self._send(command)
                return self._pictures.get(timeout=PICTURE_WAIT_S)
        raise no_picture(self.health.beat.state)

    def _send(self, command: Command) -> None:
        with self._using_worker, suppress(ConnectionError):
            if self._worker:
                self._worker[1].send(command)

    def _run_worker(self) -> None:
        config = WorkerConfig.of(self.config, self._media_folder)
        pipe, child_pipe = processes.context().Pipe()
        with pipe:
            with child_pipe:
                process = processes.context().Process(
                    target=watch, args=(self.config.id, config, child_pipe), daemon=True
                )
                process.start()
            try:
                with self._using_worker:
                    self._worker = process, pipe
                with suppress(EOFError, OSError):
                    self._listen(pipe)
            finally:
                with self._using_worker:
                    self._worker = None
                process.kill()
                process.join()
                process.close()

    def _listen(self, worker: Connection) -> None:
        """Returns when the worker has hung, or the camera is being stopped."""
        timeout_s = STARTING_S
        while not self._stopping.is_set() and worker.poll(timeout_s):
            timeout_s = HUNG_AFTER_S
            self._receive(worker.recv())

    def _receive(self, message: Heartbeat | CameraObservation | Skipped | LiveView) -> None:
        match message:
            case Heartbeat():
                before = self.health.beat.state
                if before is StreamState.ONLINE and message.state is StreamState.OFFLINE:
                    self._walks.drain(LAST_EVENT_WAIT_S)
                self.health.note_heartbeat(message)
                if message.state != before:
                    self._announce()
            case Skipped():
                self.health.note_skip(message.reason)
            case LiveView():
                self._pictures.put(message)
            case CameraObservation():
                if message.walk.final:
                    self.health.note_walk(message.began_at)
                self._walks.add(message)

    def _announce(self) -> None:
        camera = self.config.id
        state = self.health.beat.state
        error = self.health.beat.error
        log.info("camera is %s", state, extra={"camera": camera, "error": error})
        self._on_change(StateChange(camera=camera, time=datetime.now(UTC), state=state.value, error=error))


def no_picture(state: str) -> ConflictError:
    return ConflictError("camera_not_online", f"The camera is {state}, so it has no picture.")
