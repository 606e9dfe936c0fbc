"""Leaves an empty scene undecoded, and goes back for all that it buffered when something moves.

Key frames show whether the scene has changed, but a short crossing fits between two of them, and rate
control hides it from the packets' sizes. So single packets in between are decoded without the pictures
that they refer to. That gives their residual on flat grey, in which whatever moves stands out.
"""

from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple, Protocol

import av
import numpy as np

from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.source import Packet, PacketClock
from gaitwatch.video.timeline import Timeline
from gaitwatch.vision.change import ChangeDetector, Motion
from gaitwatch.vision.gate_settings import DEFAULT_GATE_SETTINGS, GateSettings

RESIDUAL_CODECS = ("h264", "hevc")  # their packets can be parsed without those before
BLANK_TEST_STEP = 8  # rows: enough to tell a flat picture from any other


class TrackingActivity(Protocol):
    """What the gate needs to know from whoever analyses the frames."""

    @property
    def is_idle(self) -> bool: ...

    @property
    def tracked_s(self) -> float:
        """When anyone was last followed."""


class GateState(Enum):
    """NEW and OPEN become CLOSED at a key frame of an empty scene. CLOSED becomes OPEN at any doubt."""

    NEW = auto()  # no packet has come yet
    OPEN = auto()  # every packet is decoded
    CLOSED = auto()  # packets are buffered, and a few are checked for motion


class BufferedPacket(NamedTuple):
    """A packet that waits behind the closed gate, with its time on the packets' clock."""

    packet: Packet
    at_s: float


class GatedDecoder(Decoder):
    """A decoder that gives no frames while the scene is empty."""

    def __init__(
        self,
        stream: av.VideoStream,
        timeline: Timeline,
        activity: TrackingActivity,
        settings: GateSettings = DEFAULT_GATE_SETTINGS,
    ) -> None:
        super().__init__(stream, timeline)
        self.state = GateState.NEW
        self.picture: Frame | None = None  # the latest whole one, given out or only checked
        self.behind_s = 0.0  # how long the packet now being decoded was buffered
        self._activity = activity
        self._settings = settings
        self._changes = ChangeDetector(settings)
        self._buffer: deque[BufferedPacket] = deque()  # from the last key frame that was checked
        # Other codecs are gated only if nearly every frame is a key frame.
        has_residuals = stream.codec_context.name in RESIDUAL_CODECS
        self._max_key_gap_s = settings.max_key_gap_s if has_residuals else settings.key_refinement_s
        self._earlier_key_was_true = False
        self._backoff_s = 0.0
        self._tracked_s = 0.0  # the activity's, when the gate last closed
        # Moments on the packets' clock:
        self._clock = PacketClock()
        self._key_s = 0.0
        self._checked_s = 0.0
        self._next_check_s = 0.0
        self._open_until_s = 0.0
        self._alarm_s = -settings.entering_s

    @property
    def is_closed(self) -> bool:
        return self.state is GateState.CLOSED

    @property
    def has_just_opened(self) -> bool:
        """Whoever set off the alarm may not be tracked yet."""
        return self._clock.now_s - self._alarm_s < self._settings.entering_s

    def keep_open(self, duration_s: float) -> None:
        self._open_until_s = max(self._open_until_s, self._clock.now_s + duration_s)

    def decode(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet is None:
            yield from self._open()
            yield from self._decode(None)
            return
        self._clock.advance(packet)
        now_s = self._clock.now_s
        may_be_closed = now_s - self._key_s <= self._max_key_gap_s and now_s >= self._open_until_s
        if packet.is_keyframe:
            self._key_s = now_s

        if self.state is GateState.CLOSED:
            yield from self._buffer_packet(packet, may_be_closed)
        elif packet.is_keyframe and may_be_closed and self._is_scene_empty():
            yield from self._close()
            yield from self._buffer_packet(packet, may_be_closed)
        else:
            self.state = GateState.OPEN
            yield from self._decode(packet)

    def _is_scene_empty(self) -> bool:
        if self.state is GateState.NEW:
            return True
        # Some containers call every packet a key, and so does intra refresh. Closing there would lose pictures.
        keys_are_true = self._earlier_key_was_true and self.key_frames > 0
        return keys_are_true and self._activity.is_idle

    def _close(self) -> Iterator[Frame]:
        if self.state is GateState.OPEN:
            yield from self._decode(None)
            self.restart()
        if self.picture:
            self._changes.set_reference(self.picture.luma)
        false_alarm = self._activity.tracked_s == self._tracked_s
        self._tracked_s = self._activity.tracked_s
        self._changes.learn(false_alarm)
        if not false_alarm:
            self._backoff_s = 0.0
        self.state = GateState.CLOSED

    def _open(self) -> Iterator[Frame]:
        while self._buffer:
            packet, at_s = self._buffer.popleft()
            if not self._buffer:
                self.state = GateState.OPEN  # before decoding, which may raise
            self.behind_s = self._clock.now_s - at_s
            yield from self._decode(packet)

    def _buffer_packet(self, packet: Packet, may_be_closed: bool) -> Iterator[Frame]:
        settings = self._settings
        self._buffer.append(BufferedPacket(packet, self._clock.now_s))
        if not may_be_closed or len(self._buffer) > settings.max_buffered:
            yield from self._open()
        elif self._sees_motion():
            self._alarm_s = self._clock.now_s
            self._backoff_s = min(max(2 * self._backoff_s, settings.first_backoff_s), settings.max_backoff_s)
            self.keep_open(self._backoff_s)
            yield from self._open()

    def _decode(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet and packet.is_keyframe:
            self._earlier_key_was_true = self.key_frames > 0
            self.key_frames = 0
        for frame in super().decode(packet):
            self.picture = frame
            yield frame

    def _sees_motion(self) -> bool:
        """Checks the newest packet, if a check is due."""
        settings = self._settings
        packet, now_s = self._buffer[-1]
        is_due = now_s >= self._next_check_s
        if packet.is_keyframe:
            has_just_closed = len(self._buffer) == 1
            is_overdue = now_s - self._buffer[0].at_s >= settings.key_check_every_s
            return (is_due or has_just_closed or is_overdue) and self._key_frame_has_changed()
        is_clear_of_key = now_s - self._key_s >= settings.key_refinement_s + settings.sample_s
        return is_due and is_clear_of_key and self._residuals_show_motion()

    def _key_frame_has_changed(self) -> bool:
        """If it has not, drops the packets before it."""
        picture = self.peek(self._buffer[-1].packet)
        if picture is None or self._changes.has_changed(picture.luma):
            return True
        if len(self._buffer) > 1:
            self.skip([self._buffer.popleft().packet for _ in range(len(self._buffer) - 1)])
            self._backoff_s = 0.0
            self.key_frames = 1
        self.picture = picture
        self._note_check()
        return False

    def _residuals_show_motion(self) -> bool:
        settings = self._settings
        now_s = self._clock.now_s
        recent = [packet for packet, at_s in self._buffer if now_s - at_s < settings.sample_s]
        motions = self._motions(sorted(recent, key=lambda packet: packet.size, reverse=True))
        first = next(motions, Motion.NONE)
        if first is Motion.UNKNOWN:
            self._next_check_s = now_s + settings.sample_s
            return now_s - self._checked_s > settings.max_blind_s
        self._note_check()
        if first is Motion.FAINT:
            return any(next(motions, first) is not Motion.NONE for _ in range(settings.confirmations))
        return first is Motion.CLEAR

    def _motions(self, packets: list[Packet]) -> Iterator[Motion]:
        for packet in packets:
            residual = self.peek(packet)
            if residual is None:
                yield Motion.CLEAR
            elif np.ptp(residual.luma[::BLANK_TEST_STEP]):  # H.264 gives a blank whenever its frame number wraps
                yield self._changes.motion_in(residual.luma)

    def _note_check(self) -> None:
        self._checked_s = self._clock.now_s
        self._next_check_s = self._clock.now_s + self._settings.check_every_s
