"""Worker processes for one-off video jobs. One that crashes, hangs or is killed costs only its own job."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar

from gaitwatch.errors import InputError
from gaitwatch.runtime import processes
from gaitwatch.runtime.networks import network

log = logging.getLogger(__name__)

KILLED = (-9, -15, 255)  # exit codes after SIGKILL, after SIGTERM, and when the fork server has died too
CHECK_TIMEOUT_S = 20.0

Result = TypeVar("Result")


class Outcome(NamedTuple):
    """What a job returned or raised."""

    result: Any = None
    error: Exception | None = None


class JobProcess:
    """Has a pipe of its own: a queue that workers share stays locked for ever if one dies while using it."""

    def __init__(self) -> None:
        try:
            self._pipe, child_pipe = processes.context().Pipe()
            with child_pipe:
                self.process = processes.context().Process(target=_work, args=(child_pipe,), daemon=True)
                self.process.start()
        except (OSError, EOFError) as error:
            raise BrokenProcessPool(f"no worker can be started: {error!r}") from error

    def call(self, job: Callable[[], object]) -> Outcome | None:
        """None if the process ends first."""
        try:
            self._pipe.send(job)
            outcome: Outcome = self._pipe.recv()
        except (OSError, EOFError):
            self.process.join()
            return None
        return outcome


class VideoJobPool:
    """Runs each job in one of a fixed number of processes, with a timeout."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._slots = asyncio.Semaphore(count)
        self._idle: list[JobProcess] = []

    @contextmanager
    def warming_up(self) -> Iterator[None]:
        """The processes start and load the networks while the block runs, so that no request waits for that."""

        def start(_: int) -> None:
            worker = JobProcess()
            self._idle.append(worker)
            worker.call(load_networks)

        with ThreadPoolExecutor(1) as thread:
            started = thread.map(start, range(self._count))
            yield
            list(started)

    async def run(self, job: Callable[..., Result], *arguments: object, timeout_s: float) -> Result:
        """A job whose worker dies gets a second one. Raises `BrokenProcessPool` if the job is not to blame."""
        async with self._slots:
            for _ in range(2):
                worker = await self._take_worker()
                if outcome := await self._call(worker, partial(job, *arguments), timeout_s):
                    break
                log.warning("an analysis worker died", extra={"exit_code": worker.process.exitcode})
        if outcome is None and worker.process.exitcode in KILLED:
            raise BrokenProcessPool("two workers in a row were killed, perhaps for lack of memory")
        if outcome is None:
            raise InputError("damaged_video", "The video crashed the decoder. Export it again as H.264.")
        if outcome.error:
            raise outcome.error
        result: Result = outcome.result
        return result

    async def check(self) -> None:
        """Raises if a free worker cannot work. Does not queue behind clips, since busy is not broken."""
        if not self._slots.locked():
            try:
                await self.run(load_networks, timeout_s=CHECK_TIMEOUT_S)
            except InputError as error:
                raise BrokenProcessPool("a worker hung or crashed without a clip") from error

    def close(self) -> None:
        for worker in self._idle:
            worker.process.kill()
            worker.process.join()

    async def _take_worker(self) -> JobProcess:
        while self._idle:
            worker = self._idle.pop(0)
            if worker.process.is_alive():
                return worker
        return await asyncio.to_thread(JobProcess)

    async def _call(self, worker: JobProcess, job: Callable[[], object], timeout_s: float) -> Outcome | None:
        try:
            async with asyncio.timeout(timeout_s):
                outcome = await asyncio.to_thread(worker.call, job)
        except TimeoutError:
            worker.process.kill()
            message = f"The video took over the limit of {timeout_s:g} s. Send a shorter one."
            raise InputError("analysis_timed_out", message) from None
        except asyncio.CancelledError:
            worker.process.kill()
            raise
        if outcome:
            self._idle.append(worker)
        return outcome


def start_fork_server() -> None:
    """Has it import its libraries from now on, and not only once the first worker is wanted."""
    if processes.context().get_start_method() == "forkserver":
        from multiprocessing import forkserver

        forkserver.ensure_running()


def load_networks() -> None:
    for name in ("silhouette", "outline", "population"):
        network(name)


def _work(pipe: Connection) -> None:
    processes.become_worker()
    with suppress(EOFError, ConnectionError):  # the service has let go of this worker
        while True:
            pipe.send(_outcome_of(pipe.recv()))


def _outcome_of(job: Callable[[], object]) -> Outcome:
    try:
        return Outcome(job())
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback
        return Outcome(error=error)
