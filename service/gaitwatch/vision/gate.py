"""Leaves an empty scene undecoded, and goes back for all that it held when something moves.

Key frames show whether the scene has changed, but a short crossing fits between two of them, and rate
control hides it from the packets' sizes. So single packets in between are decoded without the pictures
that they refer to. That gives their residual on flat grey, in which whatever moves stands out.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import av
import numpy as np

from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.source import Packet, PacketClock
from gaitwatch.video.timeline import Timeline
from gaitwatch.vision.stillness import Stillness, Stir

RESIDUAL_CODECS = ("h264", "hevc")  # their packets can be parsed without those before
MAX_KEY_GAP_S = 2.1  # 2 s at any usual frame rate; more would delay the event of a short walk
LOOK_EVERY_S = 0.5  # twice in a cycle, since one look can fall on a moment that the encoder predicted well
MAX_BLIND_S = 1.2  # for which noise may spoil every look: nobody enters, takes two steps and leaves in less
KEY_LOOK_EVERY_S = 1.5  # a key frame costs as much as six residuals
KEY_ECHO_S = 0.11  # the packets just after a key frame refine it, which looks like motion
CHOICE_S = 0.15  # the largest packet of this span is looked at: small ones are B-frames, or starved of bits
SECOND_OPINIONS = 2
MAX_HELD = 500  # packets, should their clock stand still
# Where leaves or traffic never rest, ever longer pauses keep futile looks from adding to the cost.
FIRST_PAUSE_S, LAST_PAUSE_S = 0.5, 30.0
ENTERING_S = 1.5


class Watcher(Protocol):
    """Whoever analyses the frames."""

    @property
    def is_idle(self) -> bool: ...

    @property
    def tracked_s(self) -> float:
        """When anyone was last followed."""


class Held(NamedTuple):
    packet: Packet
    at_s: float


class GatedDecoder(Decoder):
    def __init__(self, stream: av.VideoStream, timeline: Timeline, watcher: Watcher) -> None:
        super().__init__(stream, timeline)
        self.picture: Frame | None = None  # the latest whole one, given out or only looked at
        self.behind_s = 0.0  # how long the packet now being decoded was held
        self._watcher, self._stillness, self._clock = watcher, Stillness(), PacketClock()
        self._max_key_gap_s = MAX_KEY_GAP_S if stream.codec_context.name in RESIDUAL_CODECS else KEY_ECHO_S
        self._held: deque[Held] = deque()  # from the last key frame that was looked at
        self._key_s = self._looked_s = self._due_s = self._open_until_s = self._pause_s = self._tracked_s = 0.0
        self._alarmed_s = -ENTERING_S
        self._is_fresh, self._earlier_key_was_true = True, False

    @property
    def is_closed(self) -> bool:
        return bool(self._held)

    @property
    def has_just_opened(self) -> bool:
        """Whoever set off the alarm may not be tracked yet."""
        return self._clock.now_s - self._alarmed_s < ENTERING_S

    def keep_open(self, duration_s: float) -> None:
        self._open_until_s = max(self._open_until_s, self._clock.now_s + duration_s)

    def decode(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet is None:
            yield from self._release()
            yield from self._decode(None)
            return
        self._clock.advance(packet)
        now_s = self._clock.now_s
        may_close = now_s - self._key_s <= self._max_key_gap_s and now_s >= self._open_until_s
        if packet.is_keyframe:
            self._key_s = now_s
        if not self._held:
            if not (packet.is_keyframe and may_close and self._is_empty()):
                yield from self._decode(packet)
                return
            yield from self._close()
        self._held.append(Held(packet, now_s))
        if not may_close or len(self._held) > MAX_HELD:
            yield from self._release()
        elif self._sees_motion():
            self._alarmed_s = now_s
            self._pause_s = min(max(2 * self._pause_s, FIRST_PAUSE_S), LAST_PAUSE_S)
            self.keep_open(self._pause_s)
            yield from self._release()

    def _is_empty(self) -> bool:
        # Some containers call every packet a key, and so does intra refresh. Closing there would lose pictures.
        keys_are_true = self._earlier_key_was_true and self.key_frames > 0
        return self._is_fresh or (keys_are_true and self._watcher.is_idle)

    def _close(self) -> Iterator[Frame]:
        if not self._is_fresh:
            yield from self._decode(None)
            self.restart()
        if self.picture:
            self._stillness.compare_with(self.picture.luma)
        false_alarm, self._tracked_s = self._watcher.tracked_s == self._tracked_s, self._watcher.tracked_s
        self._stillness.learn(false_alarm)
        self._pause_s *= false_alarm

    def _release(self) -> Iterator[Frame]:
        while self._held:
            packet, at_s = self._held.popleft()
            self.behind_s = self._clock.now_s - at_s
            yield from self._decode(packet)

    def _decode(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet and packet.is_keyframe:
            self._earlier_key_was_true, self.key_frames = self.key_frames > 0, 0
        self._is_fresh = False
        for self.picture in super().decode(packet):
            yield self.picture

    def _sees_motion(self) -> bool:
        packet, now_s = self._held[-1]
        is_due = now_s >= self._due_s
        if packet.is_keyframe:
            is_due = is_due or len(self._held) == 1 or now_s - self._held[0].at_s >= KEY_LOOK_EVERY_S
            return is_due and self._key_frame_has_changed()
        return is_due and now_s - self._key_s >= KEY_ECHO_S + CHOICE_S and self._residual_stirs()

    def _key_frame_has_changed(self) -> bool:
        """If it has not, lets go of the packets before it."""
        picture = self.peek(self._held[-1].packet)
        if picture is None or self._stillness.has_changed(picture.luma):
            return True
        if len(self._held) > 1:
            self.skip([self._held.popleft().packet for _ in range(len(self._held) - 1)])
            self._pause_s, self.key_frames = 0.0, 1
        self.picture, self._looked_s, self._due_s = picture, self._clock.now_s, self._clock.now_s + LOOK_EVERY_S
        return False

    def _residual_stirs(self) -> bool:
        """A walker shows in every packet, and a jolt or a flicker in one. So a faint stir needs a second."""
        now_s = self._clock.now_s
        packets = [packet for packet, at_s in self._held if now_s - at_s < CHOICE_S]
        verdicts = self._verdicts(sorted(packets, key=lambda packet: -packet.size))
        first = next(verdicts, Stir.NONE)
        if first is Stir.NOISE:
            self._due_s = now_s + CHOICE_S
            return now_s - self._looked_s > MAX_BLIND_S
        self._looked_s, self._due_s = now_s, now_s + LOOK_EVERY_S
        if first is Stir.FAINT:
            return any(next(verdicts, first) is not Stir.NONE for _ in range(SECOND_OPINIONS))
        return first is Stir.CLEAR

    def _verdicts(self, packets: list[Packet]) -> Iterator[Stir]:
        for packet in packets:
            if (residual := self.peek(packet)) is None:
                yield Stir.CLEAR
            elif np.ptp(residual.luma[::8]):  # H.264 gives a blank whenever its frame number wraps
                yield self._stillness.stir(residual.luma)
