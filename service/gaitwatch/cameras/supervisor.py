"""Keeps one camera's worker alive, and passes on what it reports."""

import logging
import random
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, SimpleQueue

from gaitwatch import processes
from gaitwatch.cameras.config import Address, CameraConfig
from gaitwatch.cameras.health import Health
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Assignment, Command, Heartbeat, Seen
from gaitwatch.cameras.worker import watch
from gaitwatch.errors import ConflictError, InputError
from gaitwatch.gait.walk import Skipped
from gaitwatch.reports import StateChange
from gaitwatch.vision.zones import EVERYWHERE, Zones

log = logging.getLogger(__name__)

STARTING_S = 30.0  # for a first heartbeat, when many workers start at once
HUNG_AFTER_S = 5.0
RESTART_PAUSE_S = 1.5
SNAPSHOT_WAIT_S = 4.0
POLL_S = 0.2


def assignment(address: Address, media_folder: Path, loop: bool = False, zones: Zones = EVERYWHERE) -> Assignment:
    return Assignment(address.locate(media_folder), address.transport, loop, zones)


class Supervisor(threading.Thread):
    def __init__(
        self,
        config: CameraConfig,
        media_folder: Path,
        on_walk: Callable[[Seen], None],
        on_change: Callable[[StateChange], None],
        wants_outlines: Callable[[], bool],
    ) -> None:
        super().__init__(name=f"camera {config.id}", daemon=True)
        self.config, self.health = config, Health(config)
        self._wants_outlines = wants_outlines
        self._media_folder, self._on_walk, self._on_change = media_folder, on_walk, on_change
        self._stopping = threading.Event()
        self._snapshot_requests: SimpleQueue[SimpleQueue[bytes]] = SimpleQueue()
        self._awaiting_snapshot: list[SimpleQueue[bytes]] = []

    def run(self) -> None:
        self._announce()
        while not self.config.paused and not self._stopping.is_set():
            try:
                self._run_worker()
                error = "The camera's worker stopped, and is being replaced."
            except (InputError, OSError) as refusal:
                error = str(refusal)
            if not self._stopping.is_set():
                self._receive(Heartbeat("offline", error, reconnects=1))
                self._stopping.wait(RESTART_PAUSE_S * random.uniform(0.6, 1))

    def stop(self) -> None:
        self._stopping.set()

    def snapshot(self) -> bytes:
        """The latest frame, as a JPEG."""
        if self.health.state == "online":
            answer: SimpleQueue[bytes] = SimpleQueue()
            self._snapshot_requests.put(answer)
            with suppress(Empty):
                return answer.get(timeout=SNAPSHOT_WAIT_S)
        raise ConflictError("camera_not_online", f"The camera is {self.health.state}, so it has no picture.")

    def _run_worker(self) -> None:
        config = self.config
        task = assignment(config, self._media_folder, config.loop, Zones(tuple(config.watch), tuple(config.ignore)))
        ours, theirs = processes.context().Pipe()
        with ours:
            with theirs:
                process = processes.context().Process(target=watch, args=(task, theirs), daemon=True)
                process.start()
            try:
                with suppress(EOFError, ConnectionError):
                    self._converse(ours)
            finally:
                process.kill()
                process.join()
                process.close()

    def _converse(self, worker: Connection) -> None:
        """Returns when the worker has hung, or the camera is being stopped."""
        patience_s, keeping = STARTING_S, False
        while patience_s > 0 and not self._stopping.is_set():
            if not worker.poll(POLL_S):
                patience_s -= POLL_S
                continue
            patience_s = HUNG_AFTER_S
            self._receive(worker.recv())
            if keeping != self._wants_outlines():
                keeping = not keeping
                worker.send(Command.KEEP_OUTLINES if keeping else Command.DROP_OUTLINES)
            while not self._snapshot_requests.empty():
                self._awaiting_snapshot.append(self._snapshot_requests.get())
                worker.send(Command.SNAPSHOT)

    def _receive(self, message: Heartbeat | Seen | Skipped | LiveView) -> None:
        match message:
            case Heartbeat():
                before = self.health.state
                self.health.note_heartbeat(message)
                if self.health.state != before:
                    self._announce()
            case Skipped():
                self.health.note_skip(message.reason)
            case LiveView():
                while self._awaiting_snapshot:
                    self._awaiting_snapshot.pop().put(message.jpeg)
            case Seen():
                if message.walk.final:
                    self.health.note_walk(message.began_at)
                try:
                    self._on_walk(message)
                except Exception:  # a full disk, say: the camera must go on regardless
                    log.exception("camera %r: a walk could not be recorded", self.config.id)
                    self.health.note_failure()

    def _announce(self) -> None:
        state, error = self.health.state, self.health.beat.error
        log.info("camera %r is %s. %s", self.config.id, state, error or "")
        self._on_change(StateChange(camera=self.config.id, time=datetime.now(UTC), state=state, error=error))
