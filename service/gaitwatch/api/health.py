"""Finds out whether identify and enrolment can work, by trying what they need."""

import asyncio
import time
from typing import NamedTuple

from gaitwatch.api.problems import explain
from gaitwatch.schema.fields import Problem
from gaitwatch.site.site import Site

ANSWER_WITHIN_S = 4.0
PAUSE_S = 0.1  # between probes, since each one writes and anyone may ask


class HealthFault(NamedTuple):
    """Why the service cannot work, as a problem's code and detail."""

    code: str
    detail: str


STALLED = HealthFault("not_responding", f"The database or a worker has not answered within {ANSWER_WITHIN_S:g} s.")


class HealthProbe:
    """Those who ask at the same time share one probe, so a stuck one ties up a single thread."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._probing: asyncio.Task[HealthFault | None] | None = None
        self._ended_s = 0.0

    async def fault(self) -> HealthFault | None:
        if self._probing is None or self._probing.done():
            self._probing = asyncio.create_task(self._probe())
        done, _ = await asyncio.wait([self._probing], timeout=ANSWER_WITHIN_S)
        return done.pop().result() if done else STALLED

    async def _probe(self) -> HealthFault | None:
        await asyncio.sleep(self._ended_s + PAUSE_S - time.monotonic())
        try:
            for check in self._site.health_checks:
                await asyncio.to_thread(check)
            await self._site.video_jobs.check()
        except Exception as error:
            problem = Problem.model_validate_json(bytes(explain(error).body))
            return HealthFault(problem.code, problem.detail)
        finally:
            self._ended_s = time.monotonic()
        return None
