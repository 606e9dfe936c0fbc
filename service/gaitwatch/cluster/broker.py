"""The connection to NATS, with its stream and buckets. Every payload is sealed with the cluster key."""

import asyncio
import logging
import ssl
import time
from contextlib import suppress
from typing import TypeVar
from urllib.parse import unquote, urlsplit

import msgspec
from cryptography.exceptions import InvalidTag
from nats.aio.client import Client
from nats.errors import Error as NatsError
from nats.errors import SecureConnWantedError
from nats.js.api import RetentionPolicy
from nats.js.errors import KeyWrongLastSequenceError, NotFoundError, ServiceUnavailableError

from gaitwatch.cameras.pool import CameraSpec
from gaitwatch.cluster.messages import WALKS
from gaitwatch.embedding.population import population_model
from gaitwatch.errors import ConflictError, InputError, OutageError
from gaitwatch.runtime import wire
from gaitwatch.settings import Settings
from gaitwatch.storage.keyring import parse_key

log = logging.getLogger(__name__)

WALK_STREAM = "GAITWATCH_WALKS"
SPECS = "gaitwatch_orders"
CLAIMS = "gaitwatch_claims"
# Both are written by whoever comes first.
KEY_CHECK = "key-check"
SITE_ID = "site-id"
CLAIM_S = 6.0  # how long a claim lasts without being renewed
TICK_S = 1.0
TIMEOUT_S = 3.0
WALK_KEPT_S = 24 * 3600.0  # if no replica takes it
JETSTREAM_STARTING = 10008  # NATS' code for "temporarily unavailable", as while its servers elect a leader
BROKER_ERRORS = (NatsError, TimeoutError, OSError)

Value = TypeVar("Value")


class Broker:
    """One process's NATS client, which seals and opens its messages."""

    def __init__(self, settings: Settings, site_id: bytes | None = None) -> None:
        """A replica gives the id of its database. A worker has none."""
        assert settings.nats_url and settings.cluster_key
        self._url = urlsplit(settings.nats_url.get_secret_value())
        self._codec = parse_key(settings.cluster_key.get_secret_value(), "GAITWATCH_CLUSTER_KEY")
        self._site_id = site_id
        self.client = Client()
        self.jetstream = self.client.jetstream(timeout=TIMEOUT_S)
        self.reconnected_at = 0.0  # Unix time
        self._last_error: str | None = None
        self._has_connected = False
        self._is_prepared = False
        self._has_warned = False
        self._specs: dict[str, CameraSpec | None] = {}
        self._specs_read = 0  # up to this sequence number
        self._reading = asyncio.Lock()

    @property
    def is_ready(self) -> bool:
        return self.client.is_connected and self._is_prepared

    async def connect(self) -> None:
        """Waits for as long as NATS is away, and raises only for a wrong setting. Later it reconnects by itself."""
        await self.client.connect(
            self._url.geturl(),
            user=self._url.password and unquote(self._url.username or ""),
            password=self._url.password and unquote(self._url.password),  # nats-py leaves %XX as it is
            error_cb=self._note_error,
            reconnected_cb=self._note_return,
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=2,
            no_echo=True,
        )
        self._has_connected = True
        while not self._is_prepared:
            try:
                await self.prepare()
            except BROKER_ERRORS as error:
                if isinstance(error, ServiceUnavailableError) and error.err_code != JETSTREAM_STARTING:
                    message = "NATS has no JetStream. Start it with --jetstream."
                    raise OutageError("broker_unavailable", message) from None
                await self._note_error(error)
                await asyncio.sleep(TICK_S)

    async def prepare(self) -> None:
        """Creates what is missing, after each connection, since a broker may come back empty."""
        if self._is_prepared:
            return
        jetstream = self.jetstream
        try:
            await jetstream.stream_info(WALK_STREAM)
        except NotFoundError:
            queue = RetentionPolicy.WORK_QUEUE
            await jetstream.add_stream(name=WALK_STREAM, subjects=[WALKS], retention=queue, max_age=WALK_KEPT_S)
        for bucket, lifetime_s in ((SPECS, None), (CLAIMS, CLAIM_S)):
            try:
                await jetstream.key_value(bucket)
            except NotFoundError:
                await jetstream.create_key_value(bucket=bucket, ttl=lifetime_s, direct=True)
        self.spec_bucket = await jetstream.key_value(SPECS)
        self.claims = await jetstream.key_value(CLAIMS)
        await self._check_membership()
        async with self._reading:
            self._specs = {}
            self._specs_read = 0
            self._is_prepared = True

    async def specs(self) -> dict[str, CameraSpec | None]:
        """By key; None for one that cannot be read. Fetches only what is new since the last call."""
        async with self._reading:
            with suppress(NotFoundError):
                while True:
                    entry = await self.jetstream.get_msg(
                        f"KV_{SPECS}", self._specs_read + 1, f"$KV.{SPECS}.camera.*", direct=True, next=True
                    )
                    key = str(entry.subject).removeprefix(f"$KV.{SPECS}.")
                    self._specs_read = entry.seq or 0
                    self._specs.pop(key, None)
                    if entry.data:
                        self._specs[key] = self.open(entry.data, CameraSpec)
            return dict(self._specs)

    def seal(self, message: object) -> bytes:
        return self._codec.seal(wire.pack(message), _place(type(message)))

    def open(self, sealed: bytes, kind: type[Value]) -> Value | None:
        try:
            return wire.unpack(self._codec.open(sealed, _place(kind)), kind)
        except (InvalidTag, ValueError, msgspec.DecodeError):
            if not self._has_warned:
                log.error("a message cannot be read: run the same version of gaitwatch on every machine")
            self._has_warned = True
            return None

    async def publish(self, subject: str, message: object) -> None:
        """For what is of no use later."""
        if self.client.is_connected:
            with suppress(*BROKER_ERRORS):
                await self.client.publish(subject, self.seal(message))

    async def close(self) -> None:
        with suppress(*BROKER_ERRORS):
            await self.client.close()

    async def _check_membership(self) -> None:
        try:
            await self._first_written(KEY_CHECK, b"")
        except InvalidTag:
            raise InputError("wrong_cluster_key", "GAITWATCH_CLUSTER_KEY is not the key of this cluster.") from None
        # A replica with other data would withdraw this cluster's cameras, and swallow its walks.
        if self._site_id and await self._first_written(SITE_ID, self._site_id) != self._site_id:
            message = (
                "This cluster belongs to another database. Set GAITWATCH_DATABASE_URL as on the other replicas. "
                "To start the cluster afresh, stop it and empty the broker's storage."
            )
            raise ConflictError("wrong_database", message)

    async def _first_written(self, key: str, value: bytes) -> bytes:
        with suppress(KeyWrongLastSequenceError):
            await self.spec_bucket.create(key, self._codec.seal(value, key))
        return self._codec.open((await self.spec_bucket.get(key)).value or b"", key)

    async def _note_error(self, error: Exception) -> None:
        if not self._has_connected and _is_refusal(error):  # this ends nats-py's tries, which cannot succeed
            raise OutageError("broker_unavailable", f"NATS cannot be used: {error}")
        if (text := str(error) or type(error).__name__) != self._last_error:
            log.warning("trouble with the broker", extra={"error": text})
        self._last_error = text

    async def _note_return(self) -> None:
        log.info("the broker is back")
        self.reconnected_at = time.time()
        self._is_prepared = False
        self._last_error = None


def _is_refusal(error: Exception) -> bool:
    """nats-py gives a wrong login no type of its own while it connects."""
    return isinstance(error, ssl.SSLCertVerificationError | SecureConnWantedError) or "Authorization" in str(error)


def _place(kind: type) -> str:
    # Signatures of two population models cannot be compared, so machines with different ones must not mix.
    return f"{kind.__name__} {population_model().version}"
