"""A replica takes walks from a real NATS."""

import asyncio

import pytest
from nats.js.api import ConsumerConfig
from sqlalchemy.exc import OperationalError

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.cluster.broker import WALK_STREAM, Broker
from gaitwatch.cluster.messages import WALKS
from gaitwatch.cluster.walk_consumer import GROUP, WalkConsumer
from gaitwatch.embedding.population import population_model
from gaitwatch.settings import Settings
from gaitwatch.storage.codec import new_key_text
from harness.servers import Nats

BACKLOG = 1001  # NATS lets 1,000 wait for an acknowledgement, unless told otherwise


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.mark.needs("nats-server")
def test_walks_that_cannot_be_taken_yet_wait_and_hold_up_nothing(observation, monkeypatch):
    taken, failures = set(), [OperationalError("INSERT", None, ConnectionError()), MemoryError()]

    def receive(batch):
        if failures:
            raise failures.pop()
        if any(observed.id == "unmatchable" for observed in batch):
            raise ValueError
        taken.update(observed.id for observed in batch)

    def use_model(version):
        monkeypatch.setattr(population_model(), "version", version)

    async def upgrade(broker):
        async def send(walk_id):
            await broker.jetstream.publish(WALKS, broker.seal(CameraObservation("door", observation(1), 0.0, walk_id)))

        await broker.connect()
        await broker.jetstream.add_consumer(WALK_STREAM, ConsumerConfig(durable_name=GROUP, filter_subject=WALKS))
        use_model("new")
        for number in range(BACKLOG):
            await send(f"new {number}")
        use_model("old")
        await send("old")
        await send("unmatchable")
        intake = asyncio.create_task(WalkConsumer(broker, receive).run())
        await until(lambda: taken == {"old"})
        use_model("new")
        await until(lambda: len(taken) == BACKLOG + 1)
        intake.cancel()
        await broker.close()

    with Nats() as nats:
        asyncio.run(upgrade(Broker(Settings(nats_url=nats.url, cluster_key=new_key_text()))))
