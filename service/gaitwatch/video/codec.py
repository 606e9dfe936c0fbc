"""FFmpeg's decoder for one stream, which is exchanged for a new one when its options must change."""

from typing import NamedTuple, cast

import av
from av.codec.context import Flags2

from gaitwatch.video.frame import MAX_PIXELS
from gaitwatch.video.source import Packet

RENEWABLE = ("h264", "hevc")  # they need nothing of the container but what is inherited
INHERITED = ("width", "height", "reorder_depth", "color_range", "color_primaries", "color_trc", "colorspace")


class Mode(NamedTuple):
    """How pictures are decoded. Codecs other than H.264 and H.265 have one way only."""

    skips_deblocking: bool
    peeks: bool = False  # a packet gives a picture without those that it refers to, and its motion vectors


class Codec:
    """FFmpeg reads its options only when a decoder is opened, and frees its pictures only when it is closed."""

    def __init__(self, stream: av.VideoStream) -> None:
        self.context = stream.codec_context
        self.mode: Mode | None = None  # until the first packet
        self.threads = 1  # more add CPU and delay; cores are shared out by process
        self._extradata = self.context.extradata
        self._former: av.VideoCodecContext | None = None  # until its successor has been tried

    def change_to(self, mode: Mode) -> None:
        """Forgets all pictures, so the next packet should be a key frame."""
        self.mode = mode
        self.flush()
        options = {"max_pixels": str(MAX_PIXELS * 2)}
        if self.context.name in RENEWABLE:
            self._renew()
            options["skip_loop_filter"] = "all" if mode.skips_deblocking else "default"
            self.context.flags2 = Flags2.show_all | Flags2.export_mvs if mode.peeks else 0
        if not self.context.is_open:
            self.context.options = {**options}
            self.context.thread_type = "FRAME"
            self.context.thread_count = self.threads

    def decode(self, packet: "Packet | None") -> list[av.VideoFrame]:
        if packet and packet.is_keyframe and packet.has_sidedata("new_extradata"):
            self._extradata = bytes(packet.get_sidedata("new_extradata"))
        former = self._former
        self._former = None
        try:
            return self.context.decode(packet)
        except av.FFmpegError:
            if former is None:
                raise
        # It alone knows parameter sets that were sent just once.
        former.flags2 = self.context.flags2
        self.context = former
        return former.decode(packet)

    def flush(self) -> None:
        if self.context.is_open:
            self.context.flush_buffers()

    def _renew(self) -> None:
        used = self.context
        self._former = used if used.is_open else None
        self.context = cast(av.VideoCodecContext, av.CodecContext.create(used.name, "r"))
        self.context.extradata = self._extradata
        for name in INHERITED:
            setattr(self.context, name, getattr(used, name))
