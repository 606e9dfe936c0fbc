"""Works out a stream's state and rates from what its worker notes, for the heartbeat."""

import time
from collections import deque
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from gaitwatch.cameras.messages import Heartbeat, StreamState
from gaitwatch.errors import InputError
from gaitwatch.video.frame import Frame
from gaitwatch.video.stream_faults import TIMED_OUT, without_picture
from gaitwatch.vision.view_check import ViewCheck

HEARTBEAT_S = 0.5
SILENT_AFTER_S = 4.0
UNANSWERED_AFTER_S = 8.0  # the first connection is then reported as silent, though it is waited for longer
NO_PICTURE_AFTER_S = 12.0  # with packets arriving: longer than the usual wait for a key frame
RATE_OVER_S = 3.0


class Status(NamedTuple):
    """A state, with its cause if that is offline."""

    state: StreamState
    error: str | None = None


@dataclass
class Counts:
    """What has happened since the last heartbeat."""

    dropped_frames: int = 0
    idle_frames_shed: int = 0
    reconnects: int = 0


class StreamMonitor:
    """The stream's state machine. All times are monotonic.

    CONNECTING lasts until the first picture or fault. A picture on the present connection gives ONLINE. A fault,
    silence, or packets without pictures give OFFLINE. A new connection keeps the state until one of those happens.
    """

    def __init__(self) -> None:
        started_s = time.monotonic()
        self.counts = Counts()
        self.frame: Frame | None = None  # the latest
        self.frame_s = started_s  # when it arrived
        self.lag_s = 0.0
        self.reported = Status(StreamState.CONNECTING)
        self._reported_s = started_s
        self._reported_people = 0
        self._has_connected = False
        self._connected_s = started_s
        self._packet_s = started_s
        self._key_frames = 0  # since the last picture
        self._refusal: str | None = None
        self._arrivals_s: deque[float] = deque()  # of the latest frames
        self._counted_from_s = 0.0  # the last arrival before those: they may come in batches
        self._view = ViewCheck()
        self._checked: Frame | None = None
        self._view_fault: Literal["covered", "moved"] | None = None

    def note_connection(self, at_s: float) -> None:
        if self.frame:
            self.counts.reconnects += 1
        self._has_connected = True
        self._connected_s = at_s
        self._key_frames = 0

    def note_packet(self, at_s: float) -> None:
        self._packet_s = at_s
        self.lag_s = time.monotonic() - at_s

    def note_key_frame(self) -> None:
        self._key_frames += 1

    def note_frame(self, frame: Frame, at_s: float) -> None:
        self.frame = frame
        self.frame_s = at_s

    def note_good_packet(self, at_s: float) -> None:
        """It gave a picture, or the gate holds it back."""
        self._refusal = None
        self._key_frames = 0
        self._arrivals_s.append(at_s)

    def note_refusal(self, error: InputError) -> None:
        self._refusal = error.message

    def status(self, connection_error: InputError | None, is_shedding: bool) -> Status:
        now_s = time.monotonic()
        if error := connection_error or self._refusal:
            return Status(StreamState.OFFLINE, str(error))
        if not self._has_connected:
            if now_s - self._connected_s > UNANSWERED_AFTER_S:
                return Status(StreamState.OFFLINE, TIMED_OUT.message)
            return Status(StreamState.CONNECTING)
        if now_s - self._packet_s > SILENT_AFTER_S:
            return Status(StreamState.OFFLINE, TIMED_OUT.message)
        if now_s - max(self.frame_s, self._connected_s) > NO_PICTURE_AFTER_S and not is_shedding:
            return Status(StreamState.OFFLINE, without_picture(self._key_frames).message)
        if self.frame and self.frame_s >= self._connected_s:
            return Status(StreamState.ONLINE)
        return self.reported

    def is_heartbeat_due(self, status: Status) -> bool:
        return status.state is not self.reported.state or time.monotonic() - self._reported_s >= HEARTBEAT_S

    def heartbeat(self, status: Status, people: int) -> Heartbeat:
        """Starts the counts afresh. `people` is the total so far."""
        while self._arrivals_s and self._arrivals_s[0] < self._packet_s - RATE_OVER_S:
            self._counted_from_s = self._arrivals_s.popleft()
        beat = Heartbeat(
            status.state,
            status.error,
            last_frame_at=unix_time(self.frame_s) if self.frame else None,
            people=people - self._reported_people,
            **vars(self.counts),
        )
        if status.state is StreamState.ONLINE and self.frame:
            beat = replace(beat, fps=self._fps(), lag_s=self.lag_s, view=self._check_view(self.frame))
        self.counts = Counts()
        self.reported = status
        self._reported_people = people
        self._reported_s = time.monotonic()
        return beat

    def _fps(self) -> float:
        since_s = max(self._counted_from_s, self._connected_s, self._packet_s - 2 * RATE_OVER_S)
        return len(self._arrivals_s) / max(self._packet_s - since_s, HEARTBEAT_S)

    def _check_view(self, frame: Frame) -> Literal["covered", "moved"] | None:
        if frame is not self._checked:
            self._checked = frame
            self._view_fault = self._view.fault(frame.luma, frame.time_s)
        return self._view_fault


def unix_time(monotonic_s: float) -> float:
    return time.time() - (time.monotonic() - monotonic_s)
