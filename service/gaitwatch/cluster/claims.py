"""Claims on cameras and roles: key-value entries that expire unless their holder renews them."""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass

from nats.js.errors import KeyNotFoundError, KeyWrongLastSequenceError

from gaitwatch.cluster.broker import BROKER_ERRORS, CLAIM_S, CLAIMS, Broker
from gaitwatch.cluster.messages import Claim, token
from gaitwatch.schema.cameras import CameraHealth


@dataclass(frozen=True)
class HeldClaim:
    """What this process knows of a claim of its own."""

    since: float
    revision: int
    valid_until: float  # Unix time, which also runs while a machine sleeps


class Claims:
    """Takes, renews and releases one process's claims, and reads others'."""

    def __init__(self, broker: Broker) -> None:
        self.holder = uuid.uuid4().hex
        self.held: dict[str, HeldClaim] = {}
        self._broker = broker

    def is_certain(self, key: str, at: float) -> bool:
        """Whether nobody else can have held it at this Unix time."""
        held = self.held.get(key)
        return held is not None and at < held.valid_until

    async def hold(self, key: str, health: CameraHealth | None = None) -> Claim | None:
        """Takes or renews a claim. Returns the other holder's, if someone else has it."""
        now = time.time()
        held = self.held.get(key)
        since, revision = (held.since, held.revision) if held else (now, 0)
        value = self._broker.seal(Claim(self.holder, since, health))
        while True:
            with suppress(KeyWrongLastSequenceError):
                written = await self._broker.claims.update(key, value, revision)
                self.held[key] = HeldClaim(since, written, now + CLAIM_S)
                return None
            # It has expired, been taken, or been written by a try whose answer was lost.
            revision, present = await self._entry(key)
            if present and present.holder != self.holder:
                self.held.pop(key, None)
                return present

    async def release(self, key: str) -> None:
        revision = self.held.pop(key).revision
        with suppress(*BROKER_ERRORS):  # then it expires
            await self._broker.jetstream.purge_stream(f"KV_{CLAIMS}", revision + 1, f"$KV.{CLAIMS}.{key}")

    async def read(self, key: str) -> Claim | None:
        return (await self._entry(key))[1]

    async def taken(self) -> set[str]:
        info = await self._broker.jetstream.stream_info(f"KV_{CLAIMS}", subjects_filter=">")
        return {subject.removeprefix(f"$KV.{CLAIMS}.") for subject in info.state.subjects or ()}

    async def _entry(self, key: str) -> tuple[int, Claim | None]:
        try:
            entry = await self._broker.claims.get(key)
        except KeyNotFoundError:
            return 0, None
        unreadable = Claim("another version", 0, None)
        return entry.revision or 0, self._broker.open(entry.value or b"", Claim) or unreadable


def camera_key(camera: str) -> str:
    return f"camera.{token(camera)}"
