"""How worker processes start, and how they end with the service."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

PRELOADED = [
    "gaitwatch.cameras.worker",
    "gaitwatch.pipeline.observation",
    "gaitwatch.pipeline.recording",
    "gaitwatch.runtime.preload",
]
_C_LIBRARY = ctypes.CDLL(None) if sys.platform == "linux" else None


@cache
def context() -> Any:
    """Forking from a clean server process starts a worker in milliseconds and shares the libraries' memory."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    multiprocessing.set_forkserver_preload(PRELOADED)
    return multiprocessing.get_context("forkserver")


def use_one_core() -> None:
    """On images this small, thread pools cost more than they save."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


def release_memory() -> None:
    """glibc keeps freed pages for reuse, so a worker would stay as large as at its busiest."""
    if trim := getattr(_C_LIBRARY, "malloc_trim", None):
        trim(0)


def become_worker(end_with_parent: Callable[[], None] | None = None) -> None:
    """A process that `multiprocessing` did not start needs its own way to notice that its parent has gone."""
    gc.freeze()  # or the collector writes to every object inherited from the fork server, and so copies them all
    use_one_core()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the service, which then stops its workers
    threading.Thread(target=end_with_parent or _end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
