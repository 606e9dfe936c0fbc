"""Gets a worker's final walks into the stream, however long the broker is away."""

import asyncio
import logging
from collections import deque
from typing import NamedTuple

from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, Broker
from gaitwatch.cluster.messages import WALKS, Passage

log = logging.getLogger(__name__)

MAX_WAITING = 10_000  # walks, of about 15 kB each


class Finished(NamedTuple):
    passage: Passage
    at: float  # Unix time


class Sender:
    """A walk that ends while its camera's claim is in doubt waits, since another worker may report it too."""

    def __init__(self, broker: Broker) -> None:
        self.queue: deque[Passage] = deque(maxlen=MAX_WAITING)
        self._broker = broker
        self._doubtful: deque[Finished] = deque(maxlen=MAX_WAITING)
        self._stirred = asyncio.Event()

    def add(self, walk: Finished, is_certain: bool) -> None:
        if MAX_WAITING in (len(self.queue), len(self._doubtful)):
            log.error("the broker has been away too long: the oldest walk is dropped")
        if is_certain:
            self.queue.append(walk.passage)
            self._stirred.set()
        else:
            self._doubtful.append(walk)

    def settle(self, camera: str, own_until: float) -> None:
        """The camera was this worker's alone until then. Later walks are a rival's to report."""
        if settled := [walk for walk in self._doubtful if walk.passage.camera == camera]:
            self._doubtful = deque((walk for walk in self._doubtful if walk.passage.camera != camera), MAX_WAITING)
            self.queue.extend(walk.passage for walk in settled if walk.at < own_until)
            self._stirred.set()

    async def run(self) -> None:
        while await self._stirred.wait():
            self._stirred.clear()
            while self.queue:
                passage = self.queue[0]
                if not await self._publish(passage):
                    await asyncio.sleep(TICK_S)
                elif self.queue[0] is passage:
                    self.queue.popleft()

    async def _publish(self, passage: Passage) -> bool:
        if not self._broker.client.is_connected:
            return False
        if len(sealed := self._broker.seal(passage)) > self._broker.client.max_payload:
            log.error("a walk is larger than the broker's max_payload, and is dropped")
            return True
        try:
            await self._broker.jetstream.publish(WALKS, sealed, headers={"Nats-Msg-Id": passage.walk_id})
        except BROKER_ERRORS:
            return False
        return True
