"""The event log, and live listeners on it."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

from gaitwatch.reports import Event, StateChange
from gaitwatch.storage.events import EventStore

PAGE = 200
MAX_PASSING = 100  # unstored messages kept for a slow listener; stored events are never lost


class Listener:
    def __init__(self) -> None:
        self.passing: deque[Event | StateChange] = deque(maxlen=MAX_PASSING)
        self.stirred = asyncio.Event()
        self.behind = True
        self._loop = asyncio.get_running_loop()

    def stir(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.stirred.set)


class Feed:
    def __init__(self, store: EventStore, ids: Mapping[str, str]) -> None:
        self.store = store
        self._ids = ids
        self._listeners: set[Listener] = set()
        self._lock = threading.Lock()

    def publish(self, message: Event | StateChange) -> None:
        """From any thread. Final events are stored; the rest reach only those listening now."""
        stored = isinstance(message, Event) and message.final
        if isinstance(message, Event) and stored:
            self.store.add(message)
        with self._lock:
            for listener in self._listeners:
                if stored:
                    listener.behind = True
                else:
                    listener.passing.append(message)
                listener.stir()

    def page(self, after: int, limit: int, camera: str | None, subject: str | None) -> list[Event]:
        return [event.named(self._ids) for event in self.store.after(after, limit, camera, subject)]

    async def follow(self, after: int, camera: str | None, subject: str | None) -> AsyncIterator[Event | StateChange]:
        """Stored events after the id `after`, then everything as it happens."""
        listener = Listener()
        with self._lock:
            self._listeners.add(listener)
        try:
            while True:
                listener.stirred.clear()
                while listener.passing:
                    message = listener.passing.popleft()
                    message = message.named(self._ids) if isinstance(message, Event) else message
                    if camera in (None, message.camera) and subject in (None, getattr(message, "subject", None)):
                        yield message
                if not listener.behind:
                    await listener.stirred.wait()
                    continue
                listener.behind = False
                for event in await asyncio.to_thread(self.page, after, PAGE, camera, subject):
                    after, listener.behind = event.id or after, True
                    yield event
        finally:
            with self._lock:
                self._listeners.discard(listener)
