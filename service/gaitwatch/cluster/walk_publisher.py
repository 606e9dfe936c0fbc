"""Gets a worker's final walks into the stream, however long the broker is away."""

import asyncio
import logging
from collections import deque
from dataclasses import replace

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, Broker
from gaitwatch.cluster.messages import WALKS

log = logging.getLogger(__name__)

MAX_WAITING = 10_000  # walks, of about 30 kB each


class WalkPublisher:
    """A walk that ends while its camera's claim is in doubt waits, since another worker may report it too."""

    def __init__(self, broker: Broker) -> None:
        self.queue: deque[CameraObservation] = deque(maxlen=MAX_WAITING)
        self._broker = broker
        self._doubtful: deque[CameraObservation] = deque(maxlen=MAX_WAITING)
        self._has_walks = asyncio.Event()

    def add(self, walk: CameraObservation, is_certain: bool) -> None:
        if max(len(self.queue), len(self._doubtful)) == MAX_WAITING:
            log.error("the broker has been away too long: the oldest walk is dropped")
        if is_certain:
            self.queue.append(walk)
            self._has_walks.set()
        else:
            self._doubtful.append(walk)

    def settle(self, camera: str, own_until: float) -> None:
        """The camera was this worker's alone until then. Later walks are its successor's to report."""
        if settled := [walk for walk in self._doubtful if walk.camera == camera]:
            self._doubtful = deque((walk for walk in self._doubtful if walk.camera != camera), MAX_WAITING)
            self.queue.extend(walk for walk in settled if walk.ended_at < own_until)
            self._has_walks.set()

    async def run(self) -> None:
        while await self._has_walks.wait():
            self._has_walks.clear()
            while self.queue:
                observed = self.queue[0]
                if not await self._publish(observed):
                    await asyncio.sleep(TICK_S)
                elif self.queue[0] is observed:
                    self.queue.popleft()

    async def _publish(self, observed: CameraObservation) -> bool:
        if not self._broker.client.is_connected:
            return False
        if len(sealed := self._broker.seal(observed)) > self._broker.client.max_payload:
            if observed.walk.outlines:
                log.warning("a walk's outlines are larger than the broker's max_payload, so it goes without them")
                return await self._publish(replace(observed, walk=replace(observed.walk, outlines=None)))
            log.error("a walk is larger than the broker's max_payload, and is dropped")
            return True
        try:
            await self._broker.jetstream.publish(WALKS, sealed, headers={"Nats-Msg-Id": observed.id})
        except BROKER_ERRORS:
            return False
        return True
