"""Receives a camera's packets on a thread of its own, so that slow analysis never stalls the network."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import av

from gaitwatch.cameras.messages import WorkerConfig
from gaitwatch.cameras.retries import Retries, explained
from gaitwatch.errors import InputError
from gaitwatch.video.clip import open_clip
from gaitwatch.video.source import Packet, PacketClock, Source
from gaitwatch.video.stream import UntimedSource, open_stream
from gaitwatch.video.stream_faults import ENDED
from gaitwatch.video.timeline import Timeline
from gaitwatch.vision.gate import GatedDecoder, TrackingActivity

# Waking for each packet is half of what an empty scene costs, so they are then read in batches.
# The pause is shorter than the video that it is taken for, so that no backlog can grow.
BATCH_S = 0.23
BATCH_PAUSE_S = 0.2
MAX_QUEUED = 600  # packets; the worker sheds load long before this


@dataclass(frozen=True)
class Arrival:
    """One packet, queued for the worker."""

    packet: "Packet | None"  # None when the connection has ended
    decoder: GatedDecoder  # a new one for each connection
    at_s: float  # monotonic


def open_source(config: WorkerConfig) -> AbstractContextManager[Source]:
    location = config.location
    if not isinstance(location, Path):
        return open_stream(location, config.transport, config.corrections)
    if not location.is_file():
        raise InputError("wrong_path", "Wrong path: there is no such file in the media folder.")
    return open_clip(location, config.corrections)


class Receiver(threading.Thread):
    """The thread that connects, reconnects and queues packets."""

    def __init__(self, config: WorkerConfig, watcher: TrackingActivity) -> None:
        super().__init__(daemon=True)
        self.queue: deque[Arrival] = deque(maxlen=MAX_QUEUED)
        self.arrived = threading.Event()
        self.drained = threading.Event()  # the worker is done with the connection that ended
        self.error: InputError | None = None
        self._config = config
        self._watcher = watcher
        self._retries = Retries()

    def run(self) -> None:
        while True:
            started_s = time.monotonic()
            try:
                self._receive()
                if isinstance(self._config.location, Path):
                    if self._config.loop:
                        continue
                    self.error = InputError("file_ended", "The file has been played to its end.")
                    threading.Event().wait()
                self.error = InputError(*ENDED)
            except InputError as error:
                self.error = explained(error)
            except (av.FFmpegError, OSError):
                self.error = InputError("unreadable", "The source cannot be read.")
            time.sleep(self._retries.pause_s(self.error, time.monotonic() - started_s))

    def _receive(self) -> None:
        with open_source(self._config) as source:
            self._retries.note_login()
            decoder = GatedDecoder(source.stream, Timeline(keep_gaps=False), self._watcher)
            decoder.correct(source.corrections)
            if not self._config.gate:
                decoder.keep_open(math.inf)
            replayed = isinstance(self._config.location, Path)
            # UDP would overflow its buffer, and packets that are dated by their arrival would bunch up.
            may_batch = not replayed and self._config.transport == "tcp" and not isinstance(source, UntimedSource)
            clock = PacketClock()
            batched_s = 0.0
            try:
                packets = _paced(source.packets()) if replayed else _timed(source.packets())
                for packet, at_s in packets:
                    self.error = None
                    clock.advance(packet)
                    self.queue.append(Arrival(packet, decoder, at_s))
                    if not (may_batch and decoder.is_closed):
                        self.arrived.set()
                    elif clock.now_s - batched_s >= BATCH_S:
                        batched_s = clock.now_s
                        self.arrived.set()
                        time.sleep(BATCH_PAUSE_S)
            finally:
                # The decoder belongs to the container, which must stay open until the worker is done.
                self.drained.clear()
                self.queue.append(Arrival(None, decoder, time.monotonic()))
                self.arrived.set()
                self.drained.wait()


def _timed(packets: Iterator[Packet]) -> Iterator[tuple[Packet, float]]:
    return ((packet, time.monotonic()) for packet in packets)


def _paced(packets: Iterator[Packet]) -> Iterator[tuple[Packet, float]]:
    began_s = time.monotonic()
    clock = PacketClock()
    for packet in packets:
        clock.advance(packet)
        due_s = began_s + clock.now_s
        time.sleep(max(due_s - time.monotonic(), 0))
        yield packet, due_s
