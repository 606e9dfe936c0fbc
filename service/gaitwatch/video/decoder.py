"""Packets to frames."""

from collections.abc import Iterator, Sequence

import av
from av.codec.context import Flags2
from av.video.frame import PictureType

from gaitwatch.errors import InputError
from gaitwatch.video.deblocking import Deblocking
from gaitwatch.video.frame import Frame, Presentation
from gaitwatch.video.loss import tells_of_loss
from gaitwatch.video.source import Packet, seconds
from gaitwatch.video.timeline import Timeline

MAX_PIXELS = 4096 * 3072
MIN_SIDE_PX = 16
MAX_PIXEL_ASPECT = 4.0


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or min(width, height) < MIN_SIDE_PX:
        raise InputError(
            "unsupported_frame_size",
            f"The frames are {width}×{height}. Use video from {MIN_SIDE_PX} pixels a side up to 4096×3072.",
        )


class Decoder:
    """Decodes one stream, and withholds every frame between damage and the next key frame."""

    def __init__(self, stream: av.VideoStream, timeline: Timeline) -> None:
        self.damaged_frames = self.key_frames = 0
        self._deblocking = Deblocking(stream)
        self._context = self._configured(stream.codec_context)
        self._timeline, self._time_base = timeline, stream.time_base
        self._stated_aspect = stream.sample_aspect_ratio
        self._presentation: Presentation | None = None
        self._smeared = self._restarted = False

    def decode(self, packet: "Packet | None") -> Iterator[Frame]:
        """None drains the frames that the decoder still holds."""
        if packet is not None and self._deblocking.changes_at(packet, self._context):
            yield from self._pictures(None)
            former, self._context = self._context, self._configured(av.CodecContext.create("h264", "r"))
            self._context.extradata = former.extradata
            former.flush_buffers()
        yield from self._pictures(packet)

    def _pictures(self, packet: "Packet | None") -> Iterator[Frame]:
        try:
            with av.logging.Capture() as log:
                pictures = self._context.decode(packet)
        except av.FFmpegError:
            self._smeared = True
            self.damaged_frames += 1
            return
        self._smeared |= tells_of_loss(log) and not self._restarted  # the gap before a restart is no loss
        self._restarted = False
        yield from filter(None, map(self._frame, pictures))

    def use_two_threads(self) -> None:
        """Less waiting for more CPU. Only before the first packet."""
        self._context.thread_type, self._context.thread_count = "FRAME", 2

    def restart(self) -> None:
        """Forgets all pictures, so the next packet must be a key frame."""
        self._context.flush_buffers()
        self._restarted = True

    def peek(self, packet: Packet) -> Frame | None:
        """Decodes a packet on its own, between restarts. What it refers to is taken to be flat grey."""
        usual = self._context.flags2
        self._context.flags2 = usual | Flags2.show_all
        try:
            with av.logging.Capture():
                pictures = self._context.decode(packet) + self._context.decode(None)
        except av.FFmpegError:
            return None
        finally:
            self._context.flags2 = usual
            self.restart()
        if not pictures or (packet.is_keyframe and not _stands_alone(pictures[0])):
            return None
        check_size(pictures[0].width, pictures[0].height)
        return self._present(pictures[0], self._timeline.time_s)

    def skip(self, packets: Sequence[Packet]) -> None:
        """Lets the time of undecoded packets pass, so that it is not taken for a jump of the clock."""
        for packet in sorted(packets, key=lambda packet: packet.pts or 0):
            self._place(packet)

    def _configured(self, context: av.VideoCodecContext) -> av.VideoCodecContext:
        context.thread_count = 1  # threads add CPU and delay; cores are shared out by process
        skipped = "all" if self._deblocking.is_skipped else "default"
        context.options = {"max_pixels": str(MAX_PIXELS * 2), "skip_loop_filter": skipped}
        return context

    def _place(self, timed: "Packet | av.VideoFrame") -> float | None:
        return self._timeline.place(seconds(timed.pts, self._time_base), seconds(timed.duration, self._time_base))

    def _frame(self, picture: av.VideoFrame) -> Frame | None:
        check_size(picture.width, picture.height)
        time_s = self._place(picture)
        self.key_frames += _stands_alone(picture)
        self._smeared = picture.is_corrupt or (self._smeared and not picture.key_frame)
        if time_s is None or self._smeared:
            self.damaged_frames += 1
            return None
        return self._present(picture, time_s)

    def _present(self, picture: av.VideoFrame, time_s: float) -> Frame:
        self._presentation = self._presentation or Presentation.of(picture, self._pixel_aspect())
        return self._presentation.frame(picture, time_s)

    def _pixel_aspect(self) -> float:
        # Of a camera that is joined between key frames, only the decoder comes to know it.
        aspect = float(self._stated_aspect or self._context.sample_aspect_ratio or 1)
        return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0


def _stands_alone(picture: av.VideoFrame) -> bool:
    return picture.pict_type == PictureType.I and not picture.is_corrupt
