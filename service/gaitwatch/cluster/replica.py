"""The API's side of a cluster: cameras run on workers, and other replicas share the work."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import TypeVar

from anyio.from_thread import start_blocking_portal
from nats.aio.msg import Msg
from nats.errors import NoRespondersError

from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Command
from gaitwatch.cameras.pool import PROBE_TIMEOUT_S, CameraSpec
from gaitwatch.cameras.runner import OnMessage, OnWalks
from gaitwatch.cameras.supervisor import PICTURE_WAIT_S, no_picture
from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, TIMEOUT_S, Broker
from gaitwatch.cluster.claims import Claims, camera_key
from gaitwatch.cluster.messages import BROADCAST, PICTURE, PROBE, Broadcast, PictureRequest, Reply, token
from gaitwatch.cluster.walk_consumer import WalkConsumer
from gaitwatch.errors import ConflictError, GaitwatchError, InputError, OutageError
from gaitwatch.schema.cameras import Address, CameraHealth, StreamFacts
from gaitwatch.schema.events import Event, Message
from gaitwatch.settings import Settings

log = logging.getLogger(__name__)

JOIN_WAIT_S = 5.0  # then the service starts without the broker, since clips need none
DELIVERY_LEADER = "courier"  # the broker's key for the replica that delivers to MQTT and webhooks
UNCLAIMED = CameraHealth(state="offline", error="No worker has taken this camera. Start one with room and its label.")
UNKNOWN = CameraHealth(state="offline", error="The broker cannot be reached. The worker may still be watching.")

Result = TypeVar("Result")


class ClusterRunner:
    """Runs the broker's client on an event loop of its own, for callers on any thread."""

    max_cameras = 10_000

    def __init__(self, settings: Settings, site_id: bytes, on_walks: OnWalks, on_message: OnMessage) -> None:
        self._broker = Broker(settings, site_id)
        self._on_message = on_message
        self._claims = Claims(self._broker)
        self._consumer = WalkConsumer(self._broker, on_walks)
        self._refusal: GaitwatchError | None = None
        self._answered = threading.Event()
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.callback(self._portal.call, self._leave)
            stack.callback(self._portal.start_task_soon(self._run).cancel)
            self._answered.wait(JOIN_WAIT_S)
            self.check()
            self._parts = stack.pop_all()

    @property
    def is_leader(self) -> bool:
        return self._claims.is_certain(DELIVERY_LEADER, time.time())

    def check(self) -> None:
        """Raises if a wrong setting has shut this replica out of the cluster."""
        if refusal := self._refusal:
            raise type(refusal)(refusal.code, refusal.message)  # anew, or its traceback would grow with each call

    def assign(self, specs: Mapping[str, CameraSpec]) -> None:
        """While the broker is away this does nothing; it is called again every second."""
        with suppress(OutageError):
            self._call(lambda: self._post(specs))

    def health(self, cameras: Iterable[str]) -> dict[str, CameraHealth]:
        async def read() -> list[CameraHealth]:
            claims = await asyncio.gather(*(self._claims.read(camera_key(camera)) for camera in ids))
            return [claim.health if claim and claim.health else UNCLAIMED for claim in claims]

        ids = list(cameras)
        try:
            return dict(zip(ids, self._call(read), strict=True))
        except OutageError:
            return dict.fromkeys(ids, UNKNOWN)

    def picture(self, camera: str, command: Command) -> LiveView:
        claim = self._call(lambda: self._claims.read(camera_key(camera)))
        reply = claim and self._ask(f"{PICTURE}.{claim.holder}", PictureRequest(camera, command), PICTURE_WAIT_S)
        if reply and reply.view:
            return reply.view
        if reply and reply.refusal:
            raise ConflictError(*reply.refusal)
        raise no_picture("offline")

    def probe(self, address: Address) -> StreamFacts:
        reply = self._ask(f"{PROBE}.{token(address.label)}", address, PROBE_TIMEOUT_S)
        if reply and reply.facts:
            return reply.facts
        if reply and reply.refusal:
            raise InputError(*reply.refusal)
        raise ConflictError("no_worker", f"No worker with the label {address.label!r} answers.")

    def announce(self, message: Message) -> None:
        self._on_message(message)
        broadcast = Broadcast(event=message) if isinstance(message, Event) else Broadcast(change=message)
        self._portal.start_task_soon(self._broker.publish, BROADCAST, broadcast)

    def close(self) -> None:
        self._parts.close()

    def _call(self, job: Callable[[], Awaitable[Result]]) -> Result:
        async def attempt() -> Result:
            if self._broker.is_ready:
                with suppress(*BROKER_ERRORS):
                    return await job()
            raise OutageError("broker_unavailable", "The broker cannot be reached just now.")

        return self._portal.call(attempt)

    def _ask(self, subject: str, question: object, timeout_s: float) -> Reply | None:
        async def ask() -> Reply | None:
            with suppress(NoRespondersError, TimeoutError):
                answer = await self._broker.client.request(subject, self._broker.seal(question), timeout_s + TIMEOUT_S)
                return self._broker.open(answer.data, Reply)
            return None

        return self._call(ask)

    async def _post(self, specs: Mapping[str, CameraSpec]) -> None:
        posted = await self._broker.specs()
        for camera, spec in specs.items():
            key = camera_key(camera)
            present = posted.pop(key, None)
            if not present or present.version != spec.version:
                await self._broker.spec_bucket.put(key, self._broker.seal(spec))
        for key in posted:
            await self._broker.spec_bucket.delete(key)

    async def _run(self) -> None:
        """Until cancelled, or shut out."""
        try:
            await self._join()
            self._answered.set()
            consuming = asyncio.create_task(self._consumer.run())
            try:
                await self._renew_leadership()
            finally:
                consuming.cancel()
        except GaitwatchError as refusal:
            log.error("this replica cannot be part of the cluster", extra={"error": refusal.message})
            self._refusal = refusal
            self._answered.set()
            await self._broker.close()

    async def _join(self) -> None:
        async def on_broadcast(message: Msg) -> None:
            if (broadcast := self._broker.open(message.data, Broadcast)) and (
                relayed := broadcast.event or broadcast.change
            ):
                self._on_message(relayed)

        await self._broker.connect()
        await self._broker.client.subscribe(BROADCAST, cb=on_broadcast)

    async def _renew_leadership(self) -> None:
        while True:
            if self._broker.client.is_connected:
                with suppress(*BROKER_ERRORS):
                    await self._broker.prepare()
                    await self._claims.hold(DELIVERY_LEADER)
            await asyncio.sleep(TICK_S)

    async def _leave(self) -> None:
        if DELIVERY_LEADER in self._claims.held and self._broker.client.is_connected:
            await self._claims.release(DELIVERY_LEADER)
        await self._broker.close()
