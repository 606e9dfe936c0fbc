"""Leaves an empty scene undecoded, and goes back for all that it buffered when something moves.

Key frames show whether the scene has changed, but a short crossing fits between two of them, and rate
control hides it from the packets' sizes. So single packets in between are decoded without the pictures
that they refer to. That gives their residual on flat grey, in which whatever moves stands out, and
their motion vectors.
"""

import math
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile
from typing import Protocol

import av

from gaitwatch.arrays import Image
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.source import Packet, PacketClock
from gaitwatch.video.timeline import Timeline
from gaitwatch.video.vectors import VECTOR_CODECS
from gaitwatch.vision.change import ChangeDetector
from gaitwatch.vision.gate_settings import DEFAULT_GATE_SETTINGS, GateSettings
from gaitwatch.vision.motion_check import BufferedPacket, MotionCheck
from gaitwatch.vision.persistence import Motion
from gaitwatch.vision.thumbnail import thumbnail

RESIDUAL_CODECS = ("h264", "hevc")  # their packets can be parsed without those before
MAX_EMPTY_PACKETS = 50  # that are kept to learn from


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


class EmptyFootage:
    """The latest of what was decoded while nobody was in view."""

    def __init__(self, settings: GateSettings) -> None:
        self.packets: deque[Packet] = deque(maxlen=MAX_EMPTY_PACKETS)
        self.thumbnails: deque[Image] = deque(maxlen=settings.unrest_samples + 1)
        self._every_s = settings.unrest_every_s
        self._sampled_s = -math.inf

    def add_frame(self, frame: Frame) -> None:
        if frame.time_s - self._sampled_s >= self._every_s:
            self._sampled_s = frame.time_s
            self.thumbnails.append(thumbnail(frame.luma))

    def clear(self) -> None:
        self.packets.clear()
        self.thumbnails.clear()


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
        codec = stream.codec_context.name
        self._has_vectors = codec in VECTOR_CODECS
        # Other codecs are gated only if nearly every frame is a key frame.
        self._max_key_gap_s = settings.max_key_gap_s if codec in RESIDUAL_CODECS else settings.key_refinement_s
        self._motion_check = MotionCheck(self._changes, self._has_vectors, settings)
        self._empty = EmptyFootage(settings)
        self._key_gap_s = 0.0  # the latest
        self._earlier_key_was_true = False
        self._backoff_s = 0.0
        self._tracked_s = 0.0  # the activity's, when the gate last closed
        # Moments on the packets' clock:
        self._clock = PacketClock()
        self._key_s = 0.0
        self._closed_s = 0.0
        self._checked_s = 0.0
        self._next_check_s = 0.0
        self._next_burst_s = 0.0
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
            self._key_gap_s = now_s - self._key_s
            self._key_s = now_s

        if self.state is GateState.CLOSED:
            yield from self._buffer_packet(packet, may_be_closed)
        elif packet.is_keyframe and may_be_closed and self._is_scene_empty():
            yield from self._close(packet)
        else:
            self.state = GateState.OPEN
            yield from self._decode(packet)

    def _is_scene_empty(self) -> bool:
        if self.state is GateState.NEW:
            return True
        # Some containers call every packet a key, and so does intra refresh. Closing there would lose pictures.
        keys_are_true = self._earlier_key_was_true and self.key_frames > 0
        return keys_are_true and self._activity.is_idle

    def _close(self, key: Packet) -> Iterator[Frame]:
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
        # Only motion vectors make up for what leaves or rain would hide.
        came_at_once = 0 <= self._alarm_s - self._closed_s < self._settings.unrest_within_s
        is_restless = (came_at_once or self._changes.is_restless) and self._has_vectors
        if is_restless:
            self._changes.learn_pictures(self._empty.thumbnails)
        self.state = GateState.CLOSED
        self._closed_s = self._clock.now_s
        yield from self._buffer_packet(key, may_be_closed=True)
        if is_restless and self.is_closed:  # the key frame has given the decoder its parameters
            self._motion_check.learn_unrest(list(self._empty.packets), self.peek)
        self._empty.clear()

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
        is_empty = self._activity.is_idle
        if not is_empty:
            self._empty.clear()
        elif packet and not packet.is_keyframe:
            self._empty.packets.append(packet)
        for frame in super().decode(packet):
            self.picture = frame
            if is_empty:
                self._empty.add_frame(frame)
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
        since_key_s = now_s - self._key_s
        keys_are_rare = max(self._key_gap_s, since_key_s) > settings.rare_key_gap_s
        if keys_are_rare and now_s >= self._next_burst_s and self._burst_shows_motion():
            return True
        is_clear_of_key = since_key_s >= settings.key_refinement_s + settings.sample_s
        return is_due and is_clear_of_key and self._predictions_show_motion()

    def _key_frame_has_changed(self) -> bool:
        """If it has not, drops the packets before it."""
        peeked = self.peek(self._buffer[-1].packet)
        if peeked is None or self._changes.has_changed(peeked.frame.luma):
            return True
        if len(self._buffer) > 1:
            self.skip([self._buffer.popleft().packet for _ in range(len(self._buffer) - 1)])
            self._backoff_s = 0.0
            self.key_frames = 1
        self.picture = peeked.frame
        self._note_check()
        self._next_burst_s = self._clock.now_s + self._settings.burst_every_s
        return False

    def _burst_shows_motion(self) -> bool:
        settings = self._settings
        packets = [each.packet for each in self._recent(settings.burst_s)]
        motion = self._motion_check.motion_in_burst(packets, self.peek)
        pause_s = settings.burst_s if motion is Motion.FAINT else settings.burst_every_s
        self._next_burst_s = self._clock.now_s + pause_s
        return motion is Motion.CLEAR

    def _predictions_show_motion(self) -> bool:
        settings = self._settings
        now_s = self._clock.now_s
        motion = self._motion_check.motion_in(self._recent(settings.travel_span_s), self.peek)
        if motion is Motion.UNKNOWN:
            self._next_check_s = now_s + settings.sample_s
            return now_s - self._checked_s > settings.max_blind_s
        self._note_check()
        if motion is Motion.FAINT:
            self._next_check_s = now_s + settings.travel_span_s
        return motion is Motion.CLEAR

    def _recent(self, span_s: float) -> list[BufferedPacket]:
        since_s = self._clock.now_s - span_s
        return list(takewhile(lambda each: each.at_s > since_s, reversed(self._buffer)))[::-1]

    def _note_check(self) -> None:
        self._checked_s = self._clock.now_s
        self._next_check_s = self._clock.now_s + self._settings.check_every_s
