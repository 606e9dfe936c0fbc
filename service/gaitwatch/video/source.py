"""An open container's video, as packets that nobody has decoded yet."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from gaitwatch.errors import InputError
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.timeline import DEFAULT_INTERVAL_S, MAX_FRAME_GAP_S

Packet: TypeAlias = "av.Packet[av.VideoStream]"

MIN_INTERVAL_S = 1 / 300  # no camera that films people is faster
MICROSECOND = Fraction(1, 10**6)


@dataclass(frozen=True)
class Source:
    """The video stream of an open file or camera. Its packets come with `corrections.speed` applied."""

    container: InputContainer
    stream: av.VideoStream
    corrections: Corrections = NO_CORRECTIONS

    @classmethod
    def of(cls, container: InputContainer, corrections: Corrections = NO_CORRECTIONS) -> Self:
        streams = [each for each in container.streams.video if Disposition.attached_pic not in each.disposition]
        if not streams:
            holds = "only audio" if container.streams.audio else "no video"
            raise InputError("no_video_stream", f"The source holds {holds}. Use one with a picture.")
        if streams[0].codec_context is None:
            raise InputError("unsupported_codec", "The video's codec is not supported. Use H.264, H.265 or MJPEG.")
        return cls(container, streams[0], corrections)

    def packets(self) -> Iterator[Packet]:
        return (self.timed(packet) for packet in self.container.demux(self.stream) if packet.size)

    def timed(self, packet: Packet) -> Packet:
        """Puts the packet's times right, once for the decoder and for every `PacketClock`."""
        # A raw stream has only durations. If it states no frame rate, FFmpeg makes them one tick long.
        if packet.pts is None and (tick_s := seconds(1, packet.time_base)):
            has_duration = (packet.duration or 0) * tick_s >= MIN_INTERVAL_S
            if not has_duration:
                packet.duration = round(DEFAULT_INTERVAL_S / tick_s)
        if self.corrections.speed != 1:
            _stretch(packet, self.corrections.speed)
        return packet


def _stretch(packet: Packet, factor: float) -> None:
    """Changes to microseconds, since a stream's own tick may be a whole frame."""
    tick_us = (seconds(1, packet.time_base) or 0) * factor / MICROSECOND
    if packet.pts is not None:
        packet.pts = round(packet.pts * tick_us)
    if packet.dts is not None:
        packet.dts = round(packet.dts * tick_us)
    packet.duration = round((packet.duration or 0) * tick_us)
    packet.time_base = MICROSECOND


class PacketClock:
    """Seconds of video so far, in decoding order, for those who need a pace without decoding."""

    def __init__(self) -> None:
        self.now_s = 0.0
        self._stamp_s: float | None = None

    def advance(self, packet: Packet) -> None:
        stamp_s = seconds(packet.dts, packet.time_base)
        if stamp_s is None or self._stamp_s is None:
            self.now_s += seconds(packet.duration, packet.time_base) or DEFAULT_INTERVAL_S
        else:
            self.now_s += min(max(stamp_s - self._stamp_s, 0), MAX_FRAME_GAP_S)
        self._stamp_s = stamp_s


def seconds(ticks: int | None, time_base: av.AVRational) -> float | None:
    """Multiplying by a fraction costs more than all else that is done to a packet of an empty scene."""
    return None if ticks is None or not time_base else ticks * time_base.numerator / time_base.denominator
