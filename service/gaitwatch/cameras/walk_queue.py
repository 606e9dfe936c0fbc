"""Hands one camera's walks on in order, on a thread of its own, since matching and storing can wait on a lock."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from gaitwatch.cameras.messages import CameraObservation, OnWalk

log = logging.getLogger(__name__)

MAX_WAITING = 1000  # walks, of about 15 kB each
MAX_WAITING_PROVISIONAL = 24  # one for each person in a full view; behind more, it would be stale by its turn
LAST_WALKS_S = 10.0


class WalkQueue:
    """A bounded queue from a supervisor to the matcher."""

    def __init__(self, camera: str, on_walk: OnWalk, on_outcome: Callable[[bool], None]) -> None:
        """`on_outcome` is told of each failure, and of each final walk that was recorded."""
        self._camera = camera
        self._on_walk = on_walk
        self._on_outcome = on_outcome
        self._thread = ThreadPoolExecutor(1, f"walks of {camera}")
        self._waiting: deque[Future[None]] = deque()

    def add(self, observed: CameraObservation) -> None:
        while self._waiting and self._waiting[0].done():
            self._waiting.popleft()
        if len(self._waiting) < (MAX_WAITING if observed.walk.final else MAX_WAITING_PROVISIONAL):
            self._waiting.append(self._thread.submit(self._record, observed))
        elif observed.walk.final:
            log.error("too many walks wait to be recorded: one is dropped", extra={"camera": self._camera})
            self._on_outcome(False)

    def drain(self, timeout_s: float) -> None:
        wait(self._waiting, timeout_s)

    def close(self) -> None:
        self.drain(LAST_WALKS_S)
        self._thread.shutdown(cancel_futures=True)
        if dropped := sum(walk.cancelled() for walk in self._waiting):
            log.error("a camera stopped with walks unrecorded", extra={"camera": self._camera, "walks": dropped})

    def _record(self, observed: CameraObservation) -> None:
        try:
            self._on_walk(observed)
        except Exception:  # a full disk, say: the camera must go on regardless
            log.exception("a walk could not be recorded", extra={"camera": self._camera})
            self._on_outcome(False)
        else:
            if observed.walk.final:
                self._on_outcome(True)
