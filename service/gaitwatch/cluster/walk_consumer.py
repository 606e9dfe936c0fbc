"""A replica's share of the walks that workers send."""

import asyncio
import logging
from contextlib import suppress

from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from sqlalchemy.exc import SQLAlchemyError

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.cameras.runner import OnWalks
from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, WALK_STREAM, Broker
from gaitwatch.cluster.messages import PROVISIONAL, WALKS

log = logging.getLogger(__name__)

GROUP = "replicas"
BATCH = 64  # walks that share one commit, in a fraction of a second
ACK_WAIT_S = 10.0  # then another replica gets the walk
MAX_POSTPONEMENT_S = 300.0
MAX_PROVISIONAL_WAITING = 128  # besides one batch


class WalkConsumer:
    """Takes walks from the stream, and acknowledges each once it is stored."""

    def __init__(self, broker: Broker, on_walks: OnWalks) -> None:
        self._broker = broker
        self._on_walks = on_walks

    async def run(self) -> None:
        client = self._broker.client
        provisional = asyncio.Queue[Msg](BATCH)
        await client.subscribe(PROVISIONAL, GROUP, provisional.put, pending_msgs_limit=MAX_PROVISIONAL_WAITING)
        taking = asyncio.create_task(self._take_provisional(provisional))
        try:
            while True:
                if client.is_connected:
                    with suppress(*BROKER_ERRORS):
                        await self._pull()
                await asyncio.sleep(TICK_S)
        finally:
            taking.cancel()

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
        try:
            were_taken = await asyncio.to_thread(self._take, batch)
        except SQLAlchemyError:
            for message in batch:
                await message.nak(delay=TICK_S)
            await asyncio.sleep(TICK_S)
            return
        for message, is_taken in zip(batch, were_taken, strict=True):
            if is_taken:
                await message.ack()
            else:
                await message.nak(delay=min(TICK_S * message.metadata.num_delivered**2, MAX_POSTPONEMENT_S))

    async def _take_provisional(self, waiting: asyncio.Queue[Msg]) -> None:
        """Those that arrive during one batch make the next."""
        while True:
            batch = [await waiting.get()]
            batch += [waiting.get_nowait() for _ in range(waiting.qsize())]
            with suppress(SQLAlchemyError):
                await asyncio.to_thread(self._take, batch)

    def _take(self, batch: list[Msg]) -> list[bool]:
        """False for a walk that another replica, or this one later, may do better with."""
        opened = [self._broker.open(message.data, CameraObservation) for message in batch]
        readable = [observed for observed in opened if observed]  # the others are of another version or model
        if readable and self._match(readable):
            return [observed is not None for observed in opened]
        # A walk that cannot be matched must not hold back the rest of its batch.
        return [observed is not None and len(readable) > 1 and self._match([observed]) for observed in opened]

    def _match(self, walks: list[CameraObservation]) -> bool:
        try:
            self._on_walks(walks)
        except SQLAlchemyError:
            raise
        except Exception:
            log.exception("a walk could not be matched")
            return False
        return True
