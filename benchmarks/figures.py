"""What a speed case reports, and the clocks that it is read from."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Measurement(NamedTuple):
    case: str
    value: float
    unit: str
    detail: str = ""
    at_most: float | None = None
    at_least: float | None = None

    def row(self) -> list[str]:
        target, holds = "", True
        if self.at_most is not None:
            target, holds = f"at most {self.at_most:g}", self.value <= self.at_most
        elif self.at_least is not None:
            target, holds = f"at least {self.at_least:g}", self.value >= self.at_least
        return [
            self.case,
            f"{round(self.value, 2):g} {self.unit}".strip(),
            target + ("" if holds else ": MISSED"),
            self.detail,
        ]


def timed(job: Callable[[], object], clock: Callable[[], float] = time.thread_time) -> float:
    before = clock()
    job()
    return clock() - before
