"""Jobs that come round by themselves. One that fails is tried again, and stops no other."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)

LAST_RUN_S = 5.0


class Housekeeping:
    """Runs periodic jobs, each on a thread of its own."""

    def __init__(self) -> None:
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def every(self, period_s: float, name: str, job: Callable[[], object]) -> None:
        """Starts now. A job that returns True has more to do, and goes again at once."""
        self._threads.append(threading.Thread(target=self._repeat, args=(period_s, name, job), name=name, daemon=True))
        self._threads[-1].start()

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join(LAST_RUN_S)

    def _repeat(self, period_s: float, name: str, job: Callable[[], object]) -> None:
        failing = False
        while not self._closing.is_set():
            try:
                more = job() is True
                failing = False
            except Exception as error:
                if not failing:
                    log.warning("%s failed, and will be tried again", name, extra={"error": repr(error)})
                more = False
                failing = True
            self._closing.wait(0.01 if more else period_s)
