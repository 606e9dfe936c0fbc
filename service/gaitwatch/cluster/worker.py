"""A machine that runs cameras for a cluster. It has no gallery and no database, and sends no video on its own."""

import asyncio
import logging
import math
import random
import socket
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from nats.aio.msg import Msg

from gaitwatch.cameras.messages import CameraObservation, Command
from gaitwatch.cameras.pool import CameraPool, CameraSpec
from gaitwatch.cluster.broker import BROKER_ERRORS, CLAIM_S, TICK_S, Broker
from gaitwatch.cluster.claims import Claims, camera_key
from gaitwatch.cluster.messages import BROADCAST, PICTURE, PROBE, PROVISIONAL, Broadcast, PictureRequest, Reply, token
from gaitwatch.cluster.walk_publisher import WalkPublisher
from gaitwatch.errors import InputError
from gaitwatch.schema.cameras import Address
from gaitwatch.schema.events import StateChange
from gaitwatch.settings import Settings

log = logging.getLogger(__name__)

CLAIMS_PER_TICK = 8  # leaves some for the other workers
LAST_WALKS_S = 5.0


class ClusterWorker:
    """Claims cameras up to its capacity, runs them, and publishes their walks."""

    def __init__(self, settings: Settings, make_pool: type[CameraPool] = CameraPool) -> None:
        self._capacity = settings.capacity
        self._labels = {label.strip() for label in settings.labels.split(",")}
        self._broker = Broker(settings)
        self._claims = Claims(self._broker)
        self._publisher = WalkPublisher(self._broker)
        self._pool = make_pool(settings.media_folder, self._on_walk, self._on_change)
        self.name = f"{socket.gethostname()}-{self._claims.holder[:6]}"
        self._running: dict[str, CameraSpec] = {}  # by key
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, on_ready: Callable[[], None]) -> None:
        """Until cancelled."""
        self._loop = asyncio.get_running_loop()
        task = asyncio.current_task()
        assert task
        try:
            await self._broker.connect()
            await self._answer_requests()
            self._spawn(self._publisher.run())
            on_ready()
            while not task.cancelling():  # nats-py can swallow the cancellation itself
                if self._broker.client.is_connected:
                    with suppress(*BROKER_ERRORS):  # the cameras go on meanwhile
                        await self._tick()
                await asyncio.sleep(TICK_S * random.uniform(0.8, 1))
        finally:
            await self._hand_over()

    async def _tick(self) -> None:
        await self._broker.prepare()
        specs = await self._broker.specs()
        wanted = {key: spec for key, spec in specs.items() if spec and spec.config.label in self._labels}
        for key in self._claims.held.keys() - wanted.keys():
            self._publisher.settle(self._running.pop(key).config.id, 0)
            await self._claims.release(key)
        keys = [*self._claims.held, *await self._unclaimed(wanted)]
        await asyncio.gather(*(self._hold(key, wanted[key]) for key in keys), return_exceptions=True)
        await asyncio.to_thread(self._pool.assign, {spec.config.id: spec for spec in self._running.values()})

    async def _unclaimed(self, wanted: dict[str, CameraSpec]) -> list[str]:
        room = min(self._capacity - len(self._claims.held), CLAIMS_PER_TICK)
        # An outage ends every claim. Those who ran the cameras through it get the first chance.
        if room <= 0 or time.time() < self._broker.reconnected_at + CLAIM_S / 2:
            return []
        free = list(wanted.keys() - self._claims.held.keys() - await self._claims.taken())
        return random.sample(free, min(room, len(free)))

    async def _hold(self, key: str, spec: CameraSpec) -> None:
        camera = spec.config.id
        health = self._pool.health([camera])[camera].model_copy(update={"worker": self.name})
        successor = await self._claims.hold(key, health)
        self._publisher.settle(camera, successor.since if successor else math.inf)
        if not successor:
            self._running[key] = spec
        elif self._running.pop(key, None):
            log.warning("another worker has taken over a camera", extra={"camera": camera})

    async def _hand_over(self) -> None:
        await asyncio.to_thread(self._pool.close)
        deadline_s = time.monotonic() + LAST_WALKS_S
        while self._publisher.queue and time.monotonic() < deadline_s:
            await asyncio.sleep(0.05)
        if self._broker.client.is_connected:
            await asyncio.gather(*map(self._claims.release, list(self._claims.held)))
        await self._broker.close()

    def _on_walk(self, observed: CameraObservation) -> None:
        self._loop.call_soon_threadsafe(self._pass_on, observed)

    def _pass_on(self, observed: CameraObservation) -> None:
        key = camera_key(observed.camera)
        is_certain = self._claims.is_certain(key, observed.ended_at)
        if observed.walk.final and key in self._claims.held:
            self._publisher.add(observed, is_certain)
        elif is_certain:
            self._spawn(self._broker.publish(PROVISIONAL, observed))

    def _on_change(self, change: StateChange) -> None:
        if self._claims.is_certain(camera_key(change.camera), time.time()):
            self._loop.call_soon_threadsafe(self._spawn, self._broker.publish(BROADCAST, Broadcast(change=change)))

    async def _answer_requests(self) -> None:
        async def on_picture_request(request: Msg) -> None:
            if wanted := self._broker.open(request.data, PictureRequest):
                self._spawn(self._reply(request, lambda: self._picture(wanted)))

        async def on_probe(request: Msg) -> None:
            if address := self._broker.open(request.data, Address):
                self._spawn(self._reply(request, lambda: Reply(facts=self._pool.probe(address))))

        await self._broker.client.subscribe(f"{PICTURE}.{self._claims.holder}", cb=on_picture_request)
        for label in self._labels:
            await self._broker.client.subscribe(f"{PROBE}.{token(label)}", queue="workers", cb=on_probe)

    def _picture(self, wanted: PictureRequest) -> Reply:
        view = self._pool.picture(wanted.camera, wanted.command)
        fits = len(view.jpeg) < 0.9 * self._broker.client.max_payload
        return Reply(view if fits else self._pool.picture(wanted.camera, Command.LIVE_VIEW))

    async def _reply(self, request: Msg, job: Callable[[], Reply]) -> None:
        try:
            reply = await asyncio.to_thread(job)
        except InputError as error:
            reply = Reply(refusal=(error.code, error.message))
        await self._broker.publish(request.reply, reply)

    def _spawn(self, job: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
