"""The event log with its subjects named, and live listeners on it."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress

from gaitwatch.schema.events import Event, EventFilter, EventQuery, Message
from gaitwatch.schema.walks import Identity
from gaitwatch.storage.events import EventStore

PAGE = 200
MAX_PASSING = 100  # unstored messages kept for a slow listener; stored events are never lost
RECHECK_S = 5.0  # news of an event can be missed while the broker is away


class Listener:
    def __init__(self, query: EventQuery) -> None:
        self.query = query
        self.passing: deque[Message] = deque(maxlen=MAX_PASSING)
        self.stirred = asyncio.Event()
        self.behind = True
        self._loop = asyncio.get_running_loop()

    def offer(self, message: Message) -> None:
        if self.query.camera not in (None, message.camera):
            return
        if isinstance(message, Event) and message.final:
            self.behind = True
        else:
            self.passing.append(message)
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.stirred.set)


class Feed:
    def __init__(self, store: EventStore, identities: Callable[[], Mapping[str, Identity]]) -> None:
        self.store, self._identities = store, identities
        self._listeners: set[Listener] = set()
        self._lock = threading.Lock()

    def publish(self, message: Message) -> None:
        """From any thread. A final event has been stored already; the rest reach only those listening now."""
        with self._lock:
            for listener in self._listeners:
                listener.offer(message)

    def named(self, events: list[Event]) -> list[Event]:
        identities = self._identities() if events else {}
        return [event.named(identities) for event in events]

    async def follow(self, wanted: EventFilter, after: int, is_admitted: Callable[[], bool]) -> AsyncIterator[Message]:
        """Stored events after the id `after`, then everything as it happens, while the listener is admitted."""
        listener = Listener(EventQuery(**vars(wanted), after=after, limit=PAGE))
        with self._lock:
            self._listeners.add(listener)
        try:
            while (
                news := await asyncio.to_thread(lambda: self._news(listener) if is_admitted() else None)
            ) is not None:
                for message in news:
                    yield message
                if not listener.behind and not listener.passing:
                    try:
                        await asyncio.wait_for(listener.stirred.wait(), RECHECK_S)
                    except TimeoutError:
                        listener.behind = True
                listener.stirred.clear()
        finally:
            with self._lock:
                self._listeners.discard(listener)

    def _news(self, listener: Listener) -> list[Message]:
        query, stored = listener.query, []
        was_behind, listener.behind = listener.behind, False
        passing = [listener.passing.popleft() for _ in range(len(listener.passing))]
        if was_behind and (stored := self.store.find(query)):
            query.after = stored[-1].id
        if len(stored) == PAGE:
            listener.behind = True
        messages = [*passing, *stored]
        identities = self._identities() if messages else {}
        named = (each.named(identities) if isinstance(each, Event) else each for each in messages)
        return [each for each in named if query.subject in (None, getattr(each, "subject", None))]
