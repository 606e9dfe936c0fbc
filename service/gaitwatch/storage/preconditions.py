"""What must still be true when a request comes to write, however long it took to arrive and be analysed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import sqlalchemy as sa


@dataclass
class Precondition:
    """A check that runs until its request's first commit."""

    check: Callable[[sa.Connection], None]  # raises if it no longer holds
    is_settled: bool = False


_REQUIRED: ContextVar[tuple[Precondition, ...]] = ContextVar("preconditions", default=())


@contextmanager
def required(check: Callable[[sa.Connection], None]) -> Iterator[None]:
    """Checked inside the first write transaction of this block, also in threads that are given its context."""
    token = _REQUIRED.set((*_REQUIRED.get(), Precondition(check)))
    try:
        yield
    finally:
        _REQUIRED.reset(token)


def forget() -> None:
    _REQUIRED.set(())


def check(connection: sa.Connection) -> None:
    for precondition in _REQUIRED.get():
        if not precondition.is_settled:
            precondition.check(connection)


def settle() -> None:
    """A change that has been committed must be tidied up and answered, whatever happens next."""
    for precondition in _REQUIRED.get():
        precondition.is_settled = True
