"""A replica's share of the walks that workers send."""

import asyncio
import logging
from contextlib import suppress

from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from sqlalchemy.exc import SQLAlchemyError

from gaitwatch.cameras.hub import Receive
from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, WALK_STREAM, Broker
from gaitwatch.cluster.messages import PROVISIONAL, WALKS, Passage

log = logging.getLogger(__name__)

GROUP = "replicas"
BATCH = 16
ACK_WAIT_S = 10.0  # then another replica gets the walk
MAX_PROVISIONAL_WAITING = 200


class Intake:
    def __init__(self, broker: Broker, receive: Receive) -> None:
        self._broker, self._receive = broker, receive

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
        connection, config = self._broker.reconnected_at, ConsumerConfig(ack_wait=ACK_WAIT_S)
        source = await self._broker.jetstream.pull_subscribe(WALKS, GROUP, WALK_STREAM, config)
        try:
            while self._broker.client.is_connected and connection == self._broker.reconnected_at:
                with suppress(TimeoutError):
                    await self._process(await source.fetch(BATCH, timeout=2 * TICK_S))
        finally:
            with suppress(*BROKER_ERRORS):
                await source.unsubscribe()

    async def _process(self, batch: list[Msg]) -> None:
        for place, message in enumerate(batch):
            if not await asyncio.to_thread(self._take, message):
                for waiting in batch[place:]:
                    await waiting.nak(delay=TICK_S)
                return await asyncio.sleep(TICK_S)
            await message.ack()
        return None

    async def _on_provisional(self, message: Msg) -> None:
        await asyncio.to_thread(self._take, message)

    def _take(self, message: Msg) -> bool:
        """False if the walk should come again."""
        try:
            if passage := self._broker.open(message.data, Passage):
                self._receive(passage.camera, passage.walk_id, passage.seen)
        except SQLAlchemyError:
            return False
        except Exception:  # it would fail again, for ever
            log.exception("a walk could not be matched, and is dropped")
        return True
