"""Carries events from the outbox to one consumer, on a thread of its own, so that it can delay nobody else."""

import logging
import threading
from collections.abc import Callable
from typing import Protocol

from gaitwatch.errors import NotFoundError
from gaitwatch.events.feed import Feed
from gaitwatch.runtime import metrics
from gaitwatch.schema.events import Event
from gaitwatch.storage.outbox import Outbox

log = logging.getLogger(__name__)

IDLE_S = 1.0
FIRST_RETRY_S = 0.25
LAST_RETRY_S = 8.0


class UndeliveredError(Exception):
    """The message is fit for users: it holds no address or secret."""


class RefusedError(UndeliveredError):
    """The consumer is there, and did not take this event."""


class BusyError(RefusedError):
    """The consumer is overloaded, so other events must wait too: for `wait_s` at least."""

    def __init__(self, message: str, wait_s: float) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class Consumer(Protocol):
    """A destination for events. `send` raises `UndeliveredError` to have one tried again."""

    def maintain(self) -> None:
        """Whatever must be kept up between events."""

    def send(self, event: Event) -> None: ...

    def note_error(self, error: str | None) -> None: ...

    def close(self) -> None:
        """It may be maintained again afterwards."""


class DeliveryWorker(threading.Thread):
    """Sends one destination's outbox entries, with retries, while this replica is the leader."""

    def __init__(
        self, destination: str, consumer: Consumer, outbox: Outbox, feed: Feed, is_leader: Callable[[], bool]
    ) -> None:
        super().__init__(name=f"delivery to {destination}", daemon=True)
        self.wake_up = threading.Event()
        self._stopping = threading.Event()
        self._destination = destination
        self._consumer = consumer
        self._outbox = outbox
        self._feed = feed
        self._is_leader = is_leader

    def run(self) -> None:
        retry_s = 0.0
        while not self._stopping.is_set():
            self.wake_up.clear()
            try:
                is_idle = not self._step()
            except Exception as error:  # the database may be away too
                if not retry_s:
                    log.warning("delivery failed", extra={"destination": self._destination, "error": repr(error)})
                retry_s = min(max(2 * retry_s, FIRST_RETRY_S), LAST_RETRY_S)
                self._stopping.wait(max(retry_s, error.wait_s) if isinstance(error, BusyError) else retry_s)
                continue
            retry_s = 0.0
            if is_idle:
                self.wake_up.wait(IDLE_S)
        self._consumer.close()

    def stop(self) -> None:
        self._stopping.set()
        self.wake_up.set()

    def _step(self) -> bool:
        """Whether to go straight on."""
        if not self._is_leader():
            self._consumer.close()
            return False
        self._consumer.maintain()
        if (entry := self._outbox.next_for(self._destination)) is None:
            return False
        try:
            stored = self._feed.store.get(entry.event_id)
        except NotFoundError:
            return True
        (event,) = self._feed.named([stored])
        if event.decision is not stored.decision:  # its subject has just been deleted, and the event with them
            return True
        try:
            self._deliver(entry.event_id, event)
        except BusyError:
            raise
        except RefusedError as error:
            if entry.refusals:
                return False  # so no fresh event waits. Retries go at the idle pace, which a new event cuts short
            log.warning("an event was refused", extra={"destination": self._destination, "error": str(error)})
        return True

    def _deliver(self, event_id: int, event: Event) -> None:
        try:
            self._consumer.send(event)
        except UndeliveredError as error:
            metrics.DELIVERIES.labels(self._destination, "failed").inc()
            self._consumer.note_error(str(error))
            if isinstance(error, RefusedError):
                self._outbox.postpone(self._destination, event_id)
            raise
        metrics.DELIVERIES.labels(self._destination, "delivered").inc()
        self._outbox.settle(self._destination, event_id)
        self._consumer.note_error(None)
