"""The event log with its subjects named, and live listeners on it."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress

from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.schema.events import Event, EventFilter, EventQuery, Message
from gaitwatch.schema.recording_links import recording_link
from gaitwatch.schema.walks import Identity
from gaitwatch.storage.events import EventStore

PAGE = 200
MAX_UNSTORED = 100  # messages kept for a slow listener; stored events are never lost
RECHECK_S = 5.0  # word of an event can be missed while the broker is away


class Listener:
    """One open event stream: its query, and the messages that it has not had yet."""

    def __init__(self, query: EventQuery) -> None:
        self.query = query
        self.unstored: deque[Message] = deque(maxlen=MAX_UNSTORED)
        self.wake_up = asyncio.Event()
        self.behind = True
        self._loop = asyncio.get_running_loop()

    def offer(self, message: Message) -> None:
        if self.query.camera not in (None, message.camera):
            return
        if isinstance(message, Event) and message.final:
            self.behind = True
        else:
            self.unstored.append(message)
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.wake_up.set)


class Feed:
    """Names events' subjects, links their recordings, and fans messages out to listeners."""

    def __init__(
        self,
        store: EventStore,
        identities: Callable[[], Mapping[str, Identity]],
        cameras: Callable[[], Mapping[str, CameraConfig]] = dict,
    ) -> None:
        self.store = store
        self._identities = identities
        self._cameras = cameras
        self._listeners: set[Listener] = set()
        self._lock = threading.Lock()

    def publish(self, message: Message) -> None:
        """From any thread. A final event has been stored already; the rest reach only those listening now."""
        with self._lock:
            for listener in self._listeners:
                listener.offer(message)

    def named(self, events: list[Event]) -> list[Event]:
        if not events:
            return []
        identities = self._identities()
        cameras = self._cameras()
        return [_linked(event.named(identities), cameras.get(event.camera)) for event in events]

    async def follow(self, wanted: EventFilter, after: int, is_admitted: Callable[[], bool]) -> AsyncIterator[Message]:
        """Stored events after the id `after`, then everything as it happens, while the listener is admitted."""
        listener = Listener(EventQuery(**vars(wanted), after=after, limit=PAGE))
        with self._lock:
            self._listeners.add(listener)
        try:
            while await asyncio.to_thread(is_admitted):
                unsent = await asyncio.to_thread(self._unsent, listener)
                for message in unsent:
                    yield message
                if not listener.behind and not listener.unstored:
                    try:
                        await asyncio.wait_for(listener.wake_up.wait(), RECHECK_S)
                    except TimeoutError:
                        listener.behind = True
                listener.wake_up.clear()
        finally:
            with self._lock:
                self._listeners.discard(listener)

    def _unsent(self, listener: Listener) -> list[Message]:
        query = listener.query
        stored = []
        was_behind = listener.behind
        listener.behind = False
        unstored = [listener.unstored.popleft() for _ in range(len(listener.unstored))]
        if was_behind and (stored := self.store.find(query)):
            query.after = stored[-1].id
        if len(stored) == PAGE:
            listener.behind = True
        messages = [*unstored, *stored]
        events = iter(self.named([each for each in messages if isinstance(each, Event)]))
        named = (next(events) if isinstance(each, Event) else each for each in messages)
        return [each for each in named if query.subject in (None, getattr(each, "subject", None))]


def _linked(event: Event, camera: CameraConfig | None) -> Event:
    """By the camera's present template, so that correcting it also mends the links of earlier events."""
    if camera is None or camera.recording_url is None:
        return event
    start = event.time.timestamp()
    link = recording_link(camera.recording_url, camera.id, start, start + event.end_s - event.start_s)
    return event.model_copy(update={"recording_url": link})
