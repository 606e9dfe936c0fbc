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

from gaitwatch.cameras.crew import PROBE_TIMEOUT_S, Order
from gaitwatch.cameras.hub import Hear, Receive
from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Command
from gaitwatch.cameras.supervisor import PICTURE_WAIT_S, no_picture
from gaitwatch.cluster.broker import BROKER_ERRORS, TICK_S, TIMEOUT_S, Broker
from gaitwatch.cluster.claims import Claims, camera_key
from gaitwatch.cluster.intake import Intake
from gaitwatch.cluster.messages import LOOK, NEWS, PROBE, Look, News, Reply, token
from gaitwatch.errors import ConflictError, InputError, UnavailableError
from gaitwatch.schema.cameras import Address, CameraHealth, StreamFacts
from gaitwatch.schema.events import Event, Message
from gaitwatch.settings import Settings

log = logging.getLogger(__name__)

JOIN_WAIT_S = 5.0  # then the service starts without the broker, since clips need none
COURIER = "courier"  # the claim of the replica that delivers to MQTT and webhooks
UNCLAIMED = CameraHealth(state="offline", error="No worker has taken this camera. Start one with room and its label.")
UNKNOWN = CameraHealth(state="offline", error="The broker cannot be reached. The worker may still be watching.")

Result = TypeVar("Result")


class ClusterHub:
    """Runs the broker's client on an event loop of its own, for callers on any thread."""

    max_cameras = 10_000

    def __init__(self, settings: Settings, site_id: bytes, receive: Receive, hear: Hear) -> None:
        self._broker, self._hear = Broker(settings, site_id), hear
        self._claims = Claims(self._broker)
        self._intake = Intake(self._broker, receive)
        self._refusal: InputError | None = None
        self._answered = threading.Event()
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            stack.callback(self._portal.call, self._leave)
            stack.callback(self._portal.start_task_soon(self._take_part).cancel)
            self._answered.wait(JOIN_WAIT_S)
            self.check()
            self._parts = stack.pop_all()

    @property
    def delivers(self) -> bool:
        return self._claims.is_certain(COURIER, time.time())

    def check(self) -> None:
        """Raises if a wrong setting has shut this replica out of the cluster."""
        if refusal := self._refusal:
            raise type(refusal)(refusal.code, refusal.message)  # anew, or its traceback would grow with each call

    def assign(self, orders: Mapping[str, Order]) -> None:
        """While the broker is away this does nothing; it is called again every second."""
        with suppress(UnavailableError):
            self._call(lambda: self._post(orders))

    def health(self, cameras: Iterable[str]) -> dict[str, CameraHealth]:
        async def read() -> list[CameraHealth]:
            claims = await asyncio.gather(*(self._claims.read(camera_key(camera)) for camera in ids))
            return [claim.health if claim and claim.health else UNCLAIMED for claim in claims]

        ids = list(cameras)
        try:
            return dict(zip(ids, self._call(read), strict=True))
        except UnavailableError:
            return dict.fromkeys(ids, UNKNOWN)

    def look(self, camera: str, command: Command) -> LiveView:
        claim = self._call(lambda: self._claims.read(camera_key(camera)))
        reply = claim and self._ask(f"{LOOK}.{claim.holder}", Look(camera, command), PICTURE_WAIT_S)
        if reply and reply.view:
            return reply.view
        raise ConflictError(*reply.refusal) if reply and reply.refusal else no_picture("offline")

    def probe(self, address: Address) -> StreamFacts:
        reply = self._ask(f"{PROBE}.{token(address.label)}", address, PROBE_TIMEOUT_S)
        if reply and reply.facts:
            return reply.facts
        no_worker = ConflictError("no_worker", f"No worker with the label {address.label!r} answers.")
        raise InputError(*reply.refusal) if reply and reply.refusal else no_worker

    def announce(self, message: Message) -> None:
        self._hear(message)
        news = News(event=message) if isinstance(message, Event) else News(change=message)
        self._portal.start_task_soon(self._broker.tell, NEWS, news)

    def close(self) -> None:
        self._parts.close()

    def _call(self, job: Callable[[], Awaitable[Result]]) -> Result:
        async def attempt() -> Result:
            if self._broker.is_ready:
                with suppress(*BROKER_ERRORS):
                    return await job()
            raise UnavailableError("broker_unavailable", "The broker cannot be reached just now.")

        return self._portal.call(attempt)

    def _ask(self, subject: str, question: object, patience_s: float) -> Reply | None:
        async def ask() -> Reply | None:
            with suppress(NoRespondersError, TimeoutError):
                answer = await self._broker.client.request(subject, self._broker.seal(question), patience_s + TIMEOUT_S)
                return self._broker.open(answer.data, Reply)
            return None

        return self._call(ask)

    async def _post(self, orders: Mapping[str, Order]) -> None:
        posted = await self._broker.orders()
        for camera, order in orders.items():
            present = posted.pop(key := camera_key(camera), None)
            if not present or (present.version, present.keep_outlines) != (order.version, order.keep_outlines):
                await self._broker.order_book.put(key, self._broker.seal(order))
        for key in posted:
            await self._broker.order_book.delete(key)

    async def _take_part(self) -> None:
        """Until cancelled, or shut out."""
        try:
            await self._join()
            self._answered.set()
            intake = asyncio.create_task(self._intake.run())
            try:
                await self._keep_up()
            finally:
                intake.cancel()
        except InputError as refusal:
            log.error("this replica cannot be part of the cluster", extra={"error": refusal.message})
            self._refusal = refusal
            self._answered.set()
            await self._broker.close()

    async def _join(self) -> None:
        async def on_news(message: Msg) -> None:
            if (news := self._broker.open(message.data, News)) and (heard := news.event or news.change):
                self._hear(heard)

        await self._broker.connect()
        await self._broker.client.subscribe(NEWS, cb=on_news)

    async def _keep_up(self) -> None:
        while True:
            if self._broker.client.is_connected:
                with suppress(*BROKER_ERRORS):
                    await self._broker.prepare()
                    await self._claims.hold(COURIER)
            await asyncio.sleep(TICK_S)

    async def _leave(self) -> None:
        if COURIER in self._claims.held and self._broker.client.is_connected:
            await self._claims.release(COURIER)
        await self._broker.close()
