"""A replica's share of the walks that workers send."""

import asyncio
import logging
from contextlib import suppress

from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from sqlalchemy.exc import SQLAlchemyError

from gaitwatch.cameras.messages import CameraObservation, OnWalk
from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, WALK_STREAM, Broker
from gaitwatch.cluster.messages import PROVISIONAL, WALKS

log = logging.getLogger(__name__)

GROUP = "replicas"
BATCH = 16
ACK_WAIT_S = 10.0  # then another replica gets the walk
MAX_POSTPONEMENT_S = 300.0
MAX_PROVISIONAL_WAITING = 200


class WalkConsumer:
    """Takes walks from the stream, and acknowledges each once it is stored."""

    def __init__(self, broker: Broker, on_walk: OnWalk) -> None:
        self._broker = broker
        self._on_walk = on_walk

    async def run(self) -> None:
        limit = MAX_PROVISIONAL_WAITING
        await self._broker.client.subscribe(PROVISIONAL, GROUP, self._on_provisional, pending_msgs_limit=limit)
        while True:
            if self._broker.client.is_connected:
                with suppress(*BROKER_ERRORS):
                    await self._pull()
            await asyncio.sleep(TICK_S)

    async def _pull(self) -> None:
        """Returns after a reconnection, since the consumer may have to be made again."""
        connection = self._broker.reconnected_at
        jetstream = self._broker.jetstream
        # Postponed walks count as pending, and by default 1,000 of them would hold up all others.
        config = ConsumerConfig(durable_name=GROUP, filter_subject=WALKS, ack_wait=ACK_WAIT_S, max_ack_pending=-1)
        await jetstream.add_consumer(WALK_STREAM, config)  # or brings the existing one up to date
        source = await jetstream.pull_subscribe_bind(GROUP, WALK_STREAM)
        try:
            while self._broker.client.is_connected and connection == self._broker.reconnected_at:
                with suppress(TimeoutError):
                    await self._process(await source.fetch(BATCH, timeout=2 * TICK_S))
        finally:
            with suppress(*BROKER_ERRORS):
                await source.unsubscribe()

    async def _process(self, batch: list[Msg]) -> None:
        """Only a walk that was taken is acknowledged. The others stay in the stream until they expire."""
        for place, message in enumerate(batch):
            try:
                is_taken = await asyncio.to_thread(self._take, message)
            except SQLAlchemyError:  # the rest would fail too
                for waiting in batch[place:]:
                    await waiting.nak(delay=TICK_S)
                await asyncio.sleep(TICK_S)
                return
            if is_taken:
                await message.ack()
            else:
                await message.nak(delay=min(TICK_S * message.metadata.num_delivered**2, MAX_POSTPONEMENT_S))

    async def _on_provisional(self, message: Msg) -> None:
        with suppress(SQLAlchemyError):
            await asyncio.to_thread(self._take, message)

    def _take(self, message: Msg) -> bool:
        """False for a walk that another replica, or this one later, may do better with."""
        try:
            observed = self._broker.open(message.data, CameraObservation)
            if observed is None:  # from a worker of another version or model
                return False
            self._on_walk(observed)
        except SQLAlchemyError:
            raise
        except Exception:
            log.exception("a walk could not be matched")
            return False
        return True
