"""An open container's video, as packets that nobody has decoded yet."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from gaitwatch.errors import InputError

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
