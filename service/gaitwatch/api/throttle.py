"""Slows an address that keeps sending wrong keys. A right key never comes here, so nobody is locked out."""

import time
from collections import OrderedDict
from typing import NamedTuple

FREE_FAILURES = 5
FIRST_DELAY_S = 0.05
LAST_DELAY_S = 1.0
MAX_WAIT_S = 5.0  # guesses sent side by side queue up; past this they are refused
FORGIVEN_AFTER_S = 60.0
MAX_ADDRESSES = 10_000


class Failures(NamedTuple):
    """One address's recent wrong keys."""

    number: int
    answered_s: float  # when the latest failure is answered


class Throttle:
    """Delays that double with each wrong key, for each address."""

    def __init__(self) -> None:
        self._records: OrderedDict[str, Failures] = OrderedDict()

    def wait_s(self, address: str) -> float | None:
        """How long to hold back this failure's answer; None if too many are waiting already."""
        now_s = time.monotonic()
        failures, answered_s = self._records.get(address, Failures(0, now_s))
        if answered_s - now_s > MAX_WAIT_S:
            return None
        if now_s - answered_s >= FORGIVEN_AFTER_S:
            failures = 0
        record = Failures(failures + 1, max(answered_s, now_s) + _delay_s(failures))
        self._records[address] = record
        self._records.move_to_end(address)
        if len(self._records) > MAX_ADDRESSES:
            self._records.popitem(last=False)
        return record.answered_s - now_s


def _delay_s(earlier_failures: int) -> float:
    if earlier_failures < FREE_FAILURES:
        return 0.0
    doublings = min(earlier_failures - FREE_FAILURES, 10)
    return min(FIRST_DELAY_S * 2.0**doublings, LAST_DELAY_S)
