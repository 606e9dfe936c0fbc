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

from gaitwatch.cameras.address import locate
from gaitwatch.cameras.health import Health
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Assignment, Command, Heartbeat, Seen
from gaitwatch.cameras.walk_queue import OnWalk, WalkQueue
from gaitwatch.cameras.worker import watch
from gaitwatch.errors import ConflictError, InputError
from gaitwatch.gait.walk import Skipped
from gaitwatch.runtime import processes
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.schema.events import StateChange
from gaitwatch.vision.zones import Zones

log = logging.getLogger(__name__)

STARTING_S = 30.0  # for a first heartbeat, when many workers start at once
HUNG_AFTER_S = 5.0
RESTART_PAUSE_S = 1.5
PICTURE_WAIT_S = 4.0
LAST_EVENT_WAIT_S = 1.0  # so that whoever sees a file end finds its last event

OnChange = Callable[[StateChange], None]


class Supervisor(threading.Thread):
    def __init__(self, config: CameraConfig, media_folder: Path, on_walk: OnWalk, on_change: OnChange) -> None:
        super().__init__(name=f"camera {config.id}", daemon=True)
        self.config, self.health = config, Health(config.far)
        self._media_folder, self._on_change = media_folder, on_change
        self._walks = WalkQueue(config.id, on_walk, self.health.note_recording)
        self._stopping = threading.Event()
        self._keeps_outlines = False
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._using_worker = threading.RLock()
        self._looking = threading.Lock()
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
                self._receive(Heartbeat("offline", error, reconnects=1))
                self._stopping.wait(RESTART_PAUSE_S * random.uniform(0.6, 1))
        self._walks.close()

    def stop(self) -> None:
        with self._using_worker:
            self._stopping.set()
            if self._worker:
                self._worker[0].kill()

    def keep_outlines(self, wanted: bool) -> None:
        if wanted != self._keeps_outlines:
            self._keeps_outlines = wanted
            self._send(Command.KEEP_OUTLINES if wanted else Command.DROP_OUTLINES)

    def look(self, command: Command) -> LiveView:
        """The latest frame."""
        with self._looking, suppress(Empty):
            if self.health.beat.state == "online":
                self._pictures = SimpleQueue()
                self._send(command)
                return self._pictures.get(timeout=PICTURE_WAIT_S)
        raise no_picture(self.health.beat.state)

    def _send(self, command: Command) -> None:
        with self._using_worker, suppress(ConnectionError):
            if self._worker:
                self._worker[1].send(command)

    def _run_worker(self) -> None:
        config = self.config
        zones = Zones(tuple(config.watch), tuple(config.ignore))
        task = Assignment(locate(config, self._media_folder), config.transport, config.loop, zones)
        ours, theirs = processes.context().Pipe()
        with ours:
            with theirs:
                process = processes.context().Process(target=watch, args=(task, theirs), daemon=True)
                process.start()
            try:
                with self._using_worker:
                    self._worker = process, ours
                    if self._keeps_outlines:
                        self._send(Command.KEEP_OUTLINES)
                with suppress(EOFError, OSError):
                    self._listen(ours)
            finally:
                with self._using_worker:
                    self._worker = None
                process.kill()
                process.join()
                process.close()

    def _listen(self, worker: Connection) -> None:
        """Returns when the worker has hung, or the camera is being stopped."""
        patience_s = STARTING_S
        while not self._stopping.is_set() and worker.poll(patience_s):
            patience_s = HUNG_AFTER_S
            self._receive(worker.recv())

    def _receive(self, message: Heartbeat | Seen | Skipped | LiveView) -> None:
        match message:
            case Heartbeat():
                before = self.health.beat.state
                if before == "online" and message.state == "offline":
                    self._walks.drain(LAST_EVENT_WAIT_S)
                self.health.note_heartbeat(message)
                if message.state != before:
                    self._announce()
            case Skipped():
                self.health.note_skip(message.reason)
            case LiveView():
                self._pictures.put(message)
            case Seen():
                if message.walk.final:
                    self.health.note_walk(message.began_at)
                self._walks.add(message)

    def _announce(self) -> None:
        camera, state, error = self.config.id, self.health.beat.state, self.health.beat.error
        log.info("camera is %s", state, extra={"camera": camera, "error": error})
        self._on_change(StateChange(camera=camera, time=datetime.now(UTC), state=state, error=error))


def no_picture(state: str) -> ConflictError:
    return ConflictError("camera_not_online", f"The camera is {state}, so it has no picture.")
