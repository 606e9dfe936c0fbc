"""The process that watches one camera. It holds no gallery."""

import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from multiprocessing.connection import Connection

from gaitwatch.cameras.live_view import LiveView
from gaitwatch.cameras.messages import CameraObservation, Command, WorkerConfig
from gaitwatch.cameras.monitor import HEARTBEAT_S, StreamMonitor, unix_time
from gaitwatch.cameras.receiver import Arrival, Receiver
from gaitwatch.errors import InputError
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.footage_check import FootageCheck
from gaitwatch.pipeline.observation import Observation
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.runtime.processes import become_worker, release_memory
from gaitwatch.video import loss
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import MAX_FRAME_GAP_S
from gaitwatch.vision.gate import GatedDecoder

# How far behind a camera may fall before it skips to a key frame. Idle ones give way first.
IDLE_LAG_S = 0.5
BUSY_LAG_S = 2.0
ENOUGH_GLIMPSES = 7  # about one pass
MAX_ORIENTATION_PAUSE_S = 600.0  # since leaves may never rest, and each check takes up to a second
WATCHED_FOR_S = 3.0  # after each request for the live view, an empty scene is decoded too
REST_AFTER_S = 5.0  # of an empty scene


class Shedding(Enum):
    """Whether packets are being skipped to catch up, and what was in view when that began."""

    NONE = auto()
    IDLE = auto()
    BUSY = auto()


def watch(camera: str, config: WorkerConfig, supervisor: Connection) -> None:
    become_worker()
    loss.start_listening()
    CameraWorker(camera, config, supervisor).run()


class CameraWorker:
    """Decodes what the receiver queues, feeds the pipeline, and sends the results to the supervisor."""

    def __init__(self, camera: str, config: WorkerConfig, supervisor: Connection) -> None:
        self._camera = camera
        self._supervisor = supervisor
        self._pipeline = Pipeline(zones=config.zones, provisional=True)
        self._receiver = Receiver(config, self._pipeline)
        self._monitor = StreamMonitor()
        self._footage = FootageCheck(config.corrections)
        self._orientation_due_s = 0.0  # in the camera's own time
        self._commands: deque[Command] = deque()
        self._decoder: GatedDecoder | None = None
        self._shedding = Shedding.NONE
        self._excused_s = 0.0  # of lag, which the gate has caused
        self._rest_due_s = 0.0
        self._origin_s = 0.0  # the connection's start, in the camera's own time

    def run(self) -> None:
        self._receiver.start()
        threading.Thread(target=self._queue_commands, daemon=True).start()
        while self._receiver.is_alive():
            while self._commands:
                self._execute(self._commands.popleft())
            if self._receiver.queue:
                self._handle(self._receiver.queue.popleft())
            else:
                self._excused_s = 0.0
                self._rest()
                self._receiver.arrived.wait(HEARTBEAT_S / 2)
                self._receiver.arrived.clear()
            if not self._receiver.queue and time.monotonic() - self._monitor.frame_s > MAX_FRAME_GAP_S:
                self._send(self._pipeline.flush())  # a stalled stream must not hold back its last walk
            self._report()

    def _report(self) -> None:
        if self._excused_s:  # old packets say nothing of the stream's present state
            status = self._monitor.reported
        else:
            status = self._monitor.status(self._receiver.error, self._shedding is not Shedding.NONE)
        if self._monitor.is_heartbeat_due(status):
            beat = self._monitor.heartbeat(status, self._pipeline.people)
            self._supervisor.send(replace(beat, fault=self._footage.warning()))

    def _rest(self) -> None:
        """Gives memory back while the scene stays empty. The gate's last key frame will be the next background."""
        now_s = time.monotonic()
        if not (self._decoder and self._decoder.is_closed):
            self._rest_due_s = now_s + REST_AFTER_S
        elif now_s >= self._rest_due_s:
            self._rest_due_s = now_s + REST_AFTER_S
            self._pipeline.forget_scene()
            release_memory()

    def _handle(self, arrival: Arrival) -> None:
        if arrival.decoder is not self._decoder:
            self._connect(arrival)
        self._monitor.note_packet(arrival.at_s)
        if arrival.packet:
            self._shedding = self._next_shedding(arrival.decoder, arrival.packet.is_keyframe)
            if self._shedding is not Shedding.NONE:
                self._count_shed_packet()
                return
            if arrival.packet.is_keyframe:
                self._monitor.note_key_frame()
        try:
            self._decode(arrival)
        except InputError as error:
            self._monitor.note_refusal(error)
        self._monitor.counts.dropped_frames += arrival.decoder.damaged_frames
        arrival.decoder.damaged_frames = 0
        if arrival.packet is None:
            self._send(self._pipeline.flush())
            self._receiver.drained.set()

    def _decode(self, arrival: Arrival) -> None:
        decoder = arrival.decoder
        before = decoder.picture
        for decoded in decoder.decode(arrival.packet):
            frame = self._in_camera_time(decoded)
            self._monitor.note_frame(frame, arrival.at_s - decoder.behind_s)
            self._send(self._pipeline.feed(frame))
            self._check_footage(frame)
            if (overdue_s := decoder.behind_s - BUSY_LAG_S) > 0:
                # Catching up from a rare key frame takes a while, and is neither a hang nor a reason to skip video.
                self._excused_s = max(self._excused_s, overdue_s)
                self._report()
        if decoder.is_closed and decoder.picture:
            # A frame that is held back has arrived as surely as one that is decoded.
            if decoder.picture is before:
                self._monitor.frame_s = arrival.at_s
            else:
                self._monitor.note_frame(self._in_camera_time(decoder.picture), arrival.at_s)
        elif decoder.picture is before:
            return
        self._monitor.note_good_packet(arrival.at_s)

    def _check_footage(self, frame: Frame) -> None:
        """Asks which way is up only until someone has walked upright, while nobody is followed, and ever less often."""
        self._footage.note_frame(frame)
        is_due = self._footage.glimpses >= ENOUGH_GLIMPSES and frame.time_s >= self._orientation_due_s
        if is_due and not self._footage.is_upright and not self._pipeline.outlines:
            self._footage.check_orientation()
            self._orientation_due_s = frame.time_s + min(frame.time_s, MAX_ORIENTATION_PAUSE_S)

    def _in_camera_time(self, frame: Frame) -> Frame:
        return Frame(self._origin_s + frame.time_s, frame.planes)

    def _connect(self, arrival: Arrival) -> None:
        if last := self._monitor.frame:
            self._origin_s = last.time_s + max(arrival.at_s - self._monitor.frame_s, 2 * MAX_FRAME_GAP_S)
        self._monitor.note_connection(arrival.at_s)
        self._decoder = arrival.decoder
        self._shedding = Shedding.NONE
        self._pipeline.forget_scene()

    def _next_shedding(self, decoder: GatedDecoder, is_keyframe: bool) -> Shedding:
        """Once a packet is skipped, all are until a key frame that is recent enough."""
        is_busy = decoder.has_just_opened or self._pipeline.has_traffic
        costs_little = is_keyframe or decoder.is_closed
        is_late = self._monitor.lag_s - self._excused_s > (BUSY_LAG_S if is_busy or costs_little else IDLE_LAG_S)
        if is_late and self._shedding is Shedding.NONE:
            self._excused_s = 0.0
            return Shedding.BUSY if is_busy else Shedding.IDLE
        if is_keyframe and not is_late:
            return Shedding.NONE
        return self._shedding

    def _count_shed_packet(self) -> None:
        if self._shedding is Shedding.BUSY:
            self._monitor.counts.dropped_frames += 1
        else:
            self._monitor.counts.idle_frames_shed += 1

    def _send(self, results: list[Walk | Skipped]) -> None:
        for result in results:
            self._footage.note(result)
            if isinstance(result, Skipped):
                self._supervisor.send(result)
            elif frame := self._monitor.frame:
                began_at = unix_time(self._monitor.frame_s) - (frame.time_s - result.start_s)
                walk = Observation.of(result, keep_outlines=result.final)
                self._supervisor.send(CameraObservation(self._camera, walk, began_at))

    def _queue_commands(self) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                self._commands.append(self._supervisor.recv())
                self._receiver.arrived.set()

    def _execute(self, command: Command) -> None:
        if frame := self._monitor.frame:
            if command is Command.LIVE_VIEW and self._decoder:
                self._decoder.keep_open(WATCHED_FOR_S)
            outlines = self._pipeline.outlines_in(frame)
            cycles = self._pipeline.cycles_so_far()
            self._supervisor.send(LiveView.of(frame, outlines, cycles, reduced=command is Command.LIVE_VIEW))
