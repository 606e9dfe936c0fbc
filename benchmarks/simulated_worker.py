"""A real cluster worker whose cameras are made up, for benchmarks/load.py.

It reads its walks per second from the file in GAITWATCH_RATE_FILE, so that a run can change them.
"""

import asyncio
import os
import random
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import galleries
from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.cameras.pool import CameraPool, CameraSpec
from gaitwatch.cluster.worker import ClusterWorker
from gaitwatch.embedding.signature import Signature
from gaitwatch.pipeline.observation import Observation
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.schema.cameras import CameraHealth
from gaitwatch.schema.fields import moment
from gaitwatch.settings import Settings
from harness import rendered

CYCLES = 3  # and so two provisional results before each final one
WALKERS = 500


class SimulatedPool(CameraPool):
    cameras: tuple[str, ...] = ()

    def assign(self, specs: Mapping[str, CameraSpec]) -> None:
        if specs and not self.cameras:
            threading.Thread(target=self._walk, daemon=True).start()
        self.cameras = tuple(specs)

    def health(self, cameras: Iterable[str]) -> dict[str, CameraHealth]:
        now = moment(time.time())
        return dict.fromkeys(cameras, CameraHealth(state="online", fps=25, last_frame_at=now, last_walk_at=now))

    def _walk(self) -> None:
        template = Observation.of(rendered.walk(1), keep_outlines=True)
        walkers = galleries.first_people(WALKERS, 2 * CYCLES)
        due_s = time.monotonic()
        while self.cameras:
            rate = float(Path(os.environ["GAITWATCH_RATE_FILE"]).read_text() or 0)
            due_s = due_s + 1 / rate if rate else time.monotonic() + 0.1
            time.sleep(max(due_s - time.monotonic(), 0))
            camera, rows = random.choice(self.cameras), np.concatenate([each.rows for each in random.choice(walkers)])
            for cycles in range(1, CYCLES + 1) if rate else ():
                walk = replace(template, signature=Signature(rows[-cycles:]))
                if cycles < CYCLES:
                    walk = replace(walk, final=False, preview=b"", outlines=None)
                self._on_walk(CameraObservation(camera, walk, time.time() - (walk.end_s - walk.start_s)))


if __name__ == "__main__":
    use_one_core()
    worker = ClusterWorker(Settings(), SimulatedPool)
    with suppress(KeyboardInterrupt):
        asyncio.run(worker.run(lambda: print(f"worker {worker.name} is ready", flush=True)))
