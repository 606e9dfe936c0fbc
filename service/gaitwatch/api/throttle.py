"""Slows an address that keeps sending wrong keys. A right key never comes here, so nobody is locked out."""

import time
from collections import OrderedDict
from typing import NamedTuple

FREE_FAILURES = 5
FIRST_DELAY_S, LAST_DELAY_S = 0.05, 1.0
MAX_WAIT_S = 5.0  # guesses sent side by side queue up; past this they are refused
FORGIVEN_AFTER_S = 60.0
MAX_ADDRESSES = 10_000


class Failures(NamedTuple):
    failures: int
    answered_s: float  # when the latest failure is answered


class Throttle:
    def __init__(self) -> None:
        self._records: OrderedDict[str, Failures] = OrderedDict()

    def wait_s(self, address: str) -> float | None:
        """How long to hold back this failure's answer; None if too many are waiting already."""
        now_s = time.monotonic()
        failures, answered_s = self._records.get(address, Failures(0, now_s))
        if answered_s - now_s > MAX_WAIT_S:
            return None
        excess = (failures := failures * (now_s - answered_s < FORGIVEN_AFTER_S)) - FREE_FAILURES
        delay_s = min(FIRST_DELAY_S * 2 ** min(excess, 10), LAST_DELAY_S) if excess >= 0 else 0
        record = self._records[address] = Failures(failures + 1, max(answered_s, now_s) + delay_s)
        self._records.move_to_end(address)
        if len(self._records) > MAX_ADDRESSES:
            self._records.popitem(last=False)
        return record.answered_s - now_s
