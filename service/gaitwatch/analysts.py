"""Worker processes for one-off video jobs. One that crashes or hangs costs only its own job."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool

from gaitwatch import processes
from gaitwatch.errors import InputError
from gaitwatch.weights import network

Result = TypeVar("Result")


class Analysts:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = ProcessPool(count, initializer=processes.become_worker, context=processes.context())

    def warm_up(self) -> None:
        """Starts the processes and loads the networks, so that the first request does not wait for that."""
        for _ in range(self._count):
            self._pool.schedule(load_networks)

    async def run(self, job: Callable[..., Result], *arguments: object, timeout_s: float) -> Result:
        try:
            result: Result = await asyncio.wrap_future(self._pool.schedule(job, list(arguments), timeout=timeout_s))
        except TimeoutError:
            raise InputError(
                "analysis_timed_out", f"The video took over the limit of {timeout_s:g} s. Send a shorter one."
            ) from None
        except ProcessExpired:
            raise InputError("damaged_video", "The video crashed the decoder. Export it again as H.264.") from None
        return result

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


def load_networks() -> None:
    for name in ("silhouette", "population"):
        network(name)
