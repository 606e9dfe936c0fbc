"""Packets to frames."""

from collections.abc import Iterator, Sequence

import av
from av.codec.context import Flags2
from av.video.frame import PictureType

from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.deblocking import Deblocking
from gaitwatch.video.frame import MAX_PIXELS, Frame, check_size
from gaitwatch.video.loss import reports_loss
from gaitwatch.video.presentation import Orientation, Presentation
from gaitwatch.video.reordering import DisplayOrder
from gaitwatch.video.repeats import RepeatDetector
from gaitwatch.video.source import Packet, seconds
from gaitwatch.video.timeline import Timeline

MAX_PIXEL_ASPECT = 4.0  # a header that states more is wrong


class Decoder:
    """Decodes one stream, and withholds repeated frames and every frame between damage and the next key frame."""

    drops_repeats = True

    def __init__(self, stream: av.VideoStream, timeline: Timeline) -> None:
        self.damaged_frames = 0
        self.key_frames = 0
        self._deblocking = Deblocking(stream)
        self._context = self._configured(stream.codec_context)
        self._timeline = timeline
        self._time_base = stream.time_base
        self._display_order = DisplayOrder()
        self._repeats = RepeatDetector()
        self._corrections = NO_CORRECTIONS
        self._stated_aspect = stream.sample_aspect_ratio
        self._presentation: Presentation | None = None
        self._awaits_key_frame = False  # since damage
        self._restarted = False
        self._last_was_key = False

    def correct(self, corrections: Corrections) -> None:
        """Applies `aspect` and `rotate` from now on. `speed` comes with the packets: see `Source`."""
        self._corrections = corrections
        self._presentation = None

    def decode(self, packet: "Packet | None") -> Iterator[Frame]:
        """None drains the frames that the decoder still holds."""
        if packet is not None and self._deblocking.changes_at(packet, self._context):
            yield from self._frames(None)
            self._reopen_codec()
        yield from self._frames(packet)

    def _reopen_codec(self) -> None:
        """FFmpeg reads its options only when a codec is opened."""
        former = self._context
        self._context = self._configured(av.CodecContext.create("h264", "r"))
        self._context.extradata = former.extradata
        former.flush_buffers()

    def _frames(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet is not None:
            self._time_base = packet.time_base
            self._display_order.add(packet)
        try:
            with av.logging.Capture() as log:
                pictures = self._context.decode(packet)
        except av.FFmpegError:
            self._awaits_key_frame = True
            self.damaged_frames += 1
            return
        if reports_loss(log) and not self._restarted:  # the gap before a restart is no loss
            self._awaits_key_frame = True
        self._restarted = False
        for picture in pictures:
            if frame := self._frame(picture):
                yield frame

    def use_two_threads(self) -> None:
        """Less waiting for more CPU. Only before the first packet."""
        self._context.thread_type = "FRAME"
        self._context.thread_count = 2

    def restart(self) -> None:
        """Forgets all pictures, so the next packet must be a key frame."""
        self._context.flush_buffers()
        self._display_order.clear()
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
        if not pictures or (packet.is_keyframe and not _is_intact_intra(pictures[0])):
            return None
        check_size(pictures[0].width, pictures[0].height)
        return self._present(pictures[0], self._timeline.time_s)

    def skip(self, packets: Sequence[Packet]) -> None:
        """Lets the time of undecoded packets pass, so that it is not taken for a jump of the clock."""
        for packet in sorted(packets, key=lambda packet: packet.pts or 0):
            self._timeline.place(seconds(packet.pts, packet.time_base), seconds(packet.duration, packet.time_base))

    def _configured(self, context: av.VideoCodecContext) -> av.VideoCodecContext:
        context.thread_count = 1  # threads add CPU and delay; cores are shared out by process
        skipped = "all" if self._deblocking.is_skipped else "default"
        context.options = {"max_pixels": str(MAX_PIXELS * 2), "skip_loop_filter": skipped}
        return context

    def _place(self, picture: av.VideoFrame) -> float | None:
        pts = self._display_order.pts_of(picture, self._context.has_b_frames)
        return self._timeline.place(seconds(pts, self._time_base), seconds(picture.duration, self._time_base))

    def _frame(self, picture: av.VideoFrame) -> Frame | None:
        check_size(picture.width, picture.height)
        time_s = self._place(picture)
        is_key = _is_intact_intra(picture)
        is_refresh = is_key and not self._last_was_key
        self._last_was_key = is_key
        if is_key:
            self.key_frames += 1
        if picture.is_corrupt:
            self._awaits_key_frame = True
        elif picture.key_frame:
            self._awaits_key_frame = False
        if time_s is None or self._awaits_key_frame:
            self.damaged_frames += 1
            return None
        frame = self._present(picture, time_s)
        return None if self.drops_repeats and self._repeats.is_repeat(frame, is_refresh) else frame

    def _present(self, picture: av.VideoFrame, time_s: float) -> Frame:
        if self._presentation is None:
            self._presentation = Presentation(self._corrections, Orientation.of(picture), self._pixel_aspect())
        return Frame(time_s, self._presentation.planes(picture))

    def _pixel_aspect(self) -> float:
        # Of a camera that is joined between key frames, only the decoder comes to know it.
        aspect = float(self._stated_aspect or self._context.sample_aspect_ratio or 1)
        return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0


def _is_intact_intra(picture: av.VideoFrame) -> bool:
    return picture.pict_type == PictureType.I and not picture.is_corrupt


class RepeatKeepingDecoder(Decoder):
    """For output that must have one picture for each of the file's."""

    drops_repeats = False
