"""The process that watches one camera. It holds no gallery."""

import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Literal

from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import Assignment, Command, Heartbeat, Seen
from gaitwatch.cameras.receiver import Arrival, Receiver
from gaitwatch.errors import InputError
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.observation import Observation
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.runtime.processes import become_worker
from gaitwatch.video import loss
from gaitwatch.video.frame import Frame
from gaitwatch.video.stream_faults import TIMED_OUT, without_picture
from gaitwatch.video.timeline import MAX_FRAME_GAP_S
from gaitwatch.vision.gate import GatedDecoder
from gaitwatch.vision.view_check import ViewCheck

HEARTBEAT_S = 0.5
SILENT_AFTER_S = 4.0
UNANSWERED_AFTER_S = 8.0  # the first connection is then reported as silent, though it is waited for longer
NO_PICTURE_AFTER_S = 12.0  # with packets arriving: longer than the usual wait for a key frame
RATE_OVER_S = 3.0
# How far behind a camera may fall before it skips to a key frame. Idle ones give way first.
IDLE_LAG_S, BUSY_LAG_S = 0.5, 2.0
WATCHED_FOR_S = 3.0  # after each request for the live view, an empty scene is decoded too


def watch(assignment: Assignment, supervisor: Connection) -> None:
    become_worker()
    loss.start_listening()
    Worker(assignment, supervisor).run()


class Worker:
    def __init__(self, assignment: Assignment, supervisor: Connection) -> None:
        self._supervisor = supervisor
        self._pipeline = Pipeline(zones=assignment.zones, provisional=True)
        self._receiver = Receiver(assignment, self._pipeline)
        self._view = ViewCheck()
        self._checked: Frame | None = None
        self._view_fault: Literal["covered", "moved"] | None = None
        self._commands: deque[Command] = deque()
        self._decoder: GatedDecoder | None = None
        self._frame: Frame | None = None
        self._arrivals_s: deque[float] = deque()  # of the latest frames
        self._counted_from_s = 0.0  # the last arrival before those: they may come in batches
        self._counts: Counter[str] = Counter()
        self._shedding: str | None = None  # the count that skipped packets add to
        self._keep_outlines = False
        self._refusal: str | None = None
        self._beat = Heartbeat("connecting")
        self._beat_s = self._packet_s = self._frame_s = self._connected_s = time.monotonic()
        self._origin_s = self._lag_s = 0.0  # `_origin_s` is the connection's start in the camera's own time
        self._people = 0
        self._key_frames = 0  # since the last picture

    def run(self) -> None:
        self._receiver.start()
        threading.Thread(target=self._hear_commands, daemon=True).start()
        while self._receiver.is_alive():
            while self._commands:
                self._obey(self._commands.popleft())
            if self._receiver.queue:
                self._handle(self._receiver.queue.popleft())
            else:
                self._receiver.arrived.wait(HEARTBEAT_S / 2)
                self._receiver.arrived.clear()
            now_s = time.monotonic()
            if not self._receiver.queue and now_s - self._frame_s > MAX_FRAME_GAP_S:
                self._send(self._pipeline.flush())  # a stalled stream must not hold back its last walk
            if now_s - self._beat_s >= HEARTBEAT_S or self._state(now_s)[0] != self._beat.state:
                self._report(now_s)

    def _handle(self, arrival: Arrival) -> None:
        if arrival.decoder is not self._decoder:
            self._connect(arrival)
        self._packet_s, self._lag_s = arrival.at_s, time.monotonic() - arrival.at_s
        if arrival.packet and self._is_shed(arrival.decoder, arrival.packet.is_keyframe):
            return
        if arrival.packet and arrival.packet.is_keyframe:
            self._key_frames += 1
        try:
            self._decode(arrival)
        except InputError as error:
            self._refusal = error.message
        if arrival.decoder.damaged_frames:
            self._counts["dropped_frames"] += arrival.decoder.damaged_frames
            arrival.decoder.damaged_frames = 0
        if arrival.packet is None:
            self._send(self._pipeline.flush())
            self._receiver.drained.set()

    def _decode(self, arrival: Arrival) -> None:
        decoder, before = arrival.decoder, arrival.decoder.picture
        for frame in decoder.decode(arrival.packet):
            self._frame = Frame(self._origin_s + frame.time_s, frame.planes)
            self._frame_s = arrival.at_s - decoder.behind_s
            self._send(self._pipeline.feed(self._frame))
        if decoder.is_closed and decoder.picture:
            # A frame that is held back has arrived as surely as one that is decoded.
            if decoder.picture is not before:
                self._frame = Frame(self._origin_s + decoder.picture.time_s, decoder.picture.planes)
            self._frame_s = arrival.at_s
        elif decoder.picture is before:
            return
        self._refusal = None
        self._key_frames = 0
        self._arrivals_s.append(arrival.at_s)

    def _connect(self, arrival: Arrival) -> None:
        if self._frame:
            self._counts["reconnects"] += 1
            self._origin_s = self._frame.time_s + max(arrival.at_s - self._frame_s, 2 * MAX_FRAME_GAP_S)
        self._decoder, self._connected_s, self._shedding = arrival.decoder, arrival.at_s, None
        self._key_frames = 0
        self._pipeline.forget_scene()

    def _is_shed(self, decoder: GatedDecoder, is_keyframe: bool) -> bool:
        """Once a packet is skipped, all are until a key frame that is recent enough."""
        busy = decoder.has_just_opened or self._pipeline.has_traffic
        if self._lag_s > (BUSY_LAG_S if busy or is_keyframe else IDLE_LAG_S):
            self._shedding = self._shedding or ("dropped_frames" if busy else "idle_frames_shed")
        elif is_keyframe:
            self._shedding = None
        if self._shedding:
            self._counts[self._shedding] += 1
        return bool(self._shedding)

    def _send(self, results: list[Walk | Skipped]) -> None:
        for result in results:
            if isinstance(result, Skipped):
                self._supervisor.send(result)
            elif self._frame:
                began_at = _unix_time(self._frame_s) - (self._frame.time_s - result.start_s)
                self._supervisor.send(Seen(Observation.of(result, self._keep_outlines and result.final), began_at))

    def _state(self, now_s: float) -> tuple[Literal["connecting", "online", "offline"], str | None]:
        if error := self._receiver.error or self._refusal:
            return "offline", str(error)
        if self._decoder is None:
            is_silent = now_s - self._connected_s > UNANSWERED_AFTER_S
            return ("offline", TIMED_OUT.message) if is_silent else ("connecting", None)
        if now_s - self._packet_s > SILENT_AFTER_S:
            return "offline", TIMED_OUT.message
        if now_s - max(self._frame_s, self._connected_s) > NO_PICTURE_AFTER_S and not self._shedding:
            return "offline", without_picture(self._key_frames).message
        if self._frame and self._frame_s >= self._connected_s:
            return "online", None
        return self._beat.state, self._beat.error

    def _report(self, now_s: float) -> None:
        while self._arrivals_s and self._arrivals_s[0] < self._packet_s - RATE_OVER_S:
            self._counted_from_s = self._arrivals_s.popleft()
        state, error = self._state(now_s)
        self._beat = Heartbeat(state, error, last_frame_at=_unix_time(self._frame_s) if self._frame else None)
        if state == "online" and self._frame:
            since_s = max(self._counted_from_s, self._connected_s, self._packet_s - 2 * RATE_OVER_S)
            span_s = max(self._packet_s - since_s, HEARTBEAT_S)
            if self._frame is not self._checked:
                self._checked, self._view_fault = self._frame, self._view.fault(self._frame.luma, self._frame.time_s)
            fps = len(self._arrivals_s) / span_s
            self._beat = replace(self._beat, fps=fps, lag_s=self._lag_s, view=self._view_fault)
        people, self._people = self._pipeline.people - self._people, self._pipeline.people
        self._supervisor.send(replace(self._beat, people=people, **self._counts))  # type: ignore[arg-type]
        self._counts.clear()
        self._beat_s = now_s

    def _hear_commands(self) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                self._commands.append(self._supervisor.recv())
                self._receiver.arrived.set()

    def _obey(self, command: Command) -> None:
        if command in (Command.KEEP_OUTLINES, Command.DROP_OUTLINES):
            self._keep_outlines = command is Command.KEEP_OUTLINES
        elif self._frame:
            if command is Command.LIVE_VIEW and self._decoder:
                self._decoder.keep_open(WATCHED_FOR_S)
            outlines, cycles = self._pipeline.outlines_in(self._frame), self._pipeline.cycles_so_far()
            self._supervisor.send(LiveView.of(self._frame, outlines, cycles, reduced=command is Command.LIVE_VIEW))


def _unix_time(monotonic_s: float) -> float:
    return time.time() - (time.monotonic() - monotonic_s)
