"""Runs jobs on every core. One that fails, or crashes its process, costs only itself."""

import os
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from gaitwatch.errors import InputError
from gaitwatch.runtime.processes import become_worker

PARENT_CHECK_S = 0.5

Key = TypeVar("Key")
Result = TypeVar("Result")


class Workers:
    """Processes that start when first needed. They are loky's, so a calling script needs no `__main__` guard."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count
        self._executors: list[Any] = []  # of one process each, so that a crash is pinned on its own job

    def run(self, jobs: Mapping[Key, Callable[[], Result]]) -> Iterator[tuple[Key, Result | Exception]]:
        """Gives each job's result or error as soon as it is known."""
        from joblib import cpu_count

        # loky replaces a worker that has grown by 300 MB, as look-ahead on large frames makes it. No job is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        waiting = list(jobs)[::-1]
        running: dict[Future[Result], tuple[Key, Any]] = {}
        count = self._count or cpu_count()
        while waiting or running:
            while waiting and len(running) < count:
                key = waiting.pop()
                executor = self._free([busy for _, busy in running.values()])
                running[executor.submit(jobs[key])] = key, executor
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                key, executor = running.pop(future)
                yield key, self._outcome(future, executor)

    def close(self) -> None:
        for executor in self._executors:
            executor.shutdown(kill_workers=True)

    def _free(self, busy: list[Any]) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        if len(busy) == len(self._executors):
            self._executors.append(ProcessPoolExecutor(1, initializer=_start))
        return next(executor for executor in self._executors if executor not in busy)

    def _outcome(self, future: Future[Result], executor: Any) -> Result | Exception:
        try:
            return future.result()
        except BrokenProcessPool:
            self._executors.remove(executor)
            executor.shutdown()
            return InputError("worker_died", "The video crashed the decoder, or memory ran out. Export it as H.264.")
        except Exception as error:
            return error


def _start() -> None:
    parent = os.getppid()

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_CHECK_S)
        os._exit(0)

    become_worker(end_with_parent)
