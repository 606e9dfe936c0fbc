"""An open container's video, as packets that nobody has decoded yet."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from gaitwatch.errors import InputError
from gaitwatch.video.timeline import DEFAULT_INTERVAL_S, MAX_FRAME_GAP_S

Packet: TypeAlias = "av.Packet[av.VideoStream]"


@dataclass(frozen=True)
class Source:
    container: InputContainer
    stream: av.VideoStream

    @classmethod
    def of(cls, container: InputContainer) -> Self:
        streams = [each for each in container.streams.video if Disposition.attached_pic not in each.disposition]
        if not streams:
            holds = "only audio" if container.streams.audio else "no video"
            raise InputError("no_video_stream", f"The source holds {holds}. Use one with a picture.")
        if streams[0].codec_context is None:
            raise InputError("unsupported_codec", "The video's codec is not supported. Use H.264, H.265 or MJPEG.")
        return cls(container, streams[0])

    def packets(self) -> Iterator[Packet]:
        return (packet for packet in self.container.demux(self.stream) if packet.size)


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
