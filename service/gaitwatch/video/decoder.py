"""Packets to frames."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import av
from av.video.frame import PictureType

from gaitwatch.video.codec import Codec, Mode
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.deblocking import Deblocking, is_large
from gaitwatch.video.frame import Frame, check_size
from gaitwatch.video.loss import reports_loss
from gaitwatch.video.presentation import Orientation, Presentation
from gaitwatch.video.reordering import DisplayOrder
from gaitwatch.video.repeats import RepeatDetector
from gaitwatch.video.source import Packet, seconds
from gaitwatch.video.timeline import Timeline

MAX_PIXEL_ASPECT = 4.0  # a header that states more is wrong


class Peek(NamedTuple):
    """What packets give without those before them."""

    frame: Frame
    picture: av.VideoFrame  # as it is stored


class Decoder:
    """Decodes one stream, and withholds repeated frames and every frame between damage and the next key frame."""

    drops_repeats = True

    def __init__(self, stream: av.VideoStream, timeline: Timeline) -> None:
        self.damaged_frames = 0
        self.key_frames = 0
        self._deblocking = Deblocking(stream)
        self._codec = Codec(stream)
        self._timeline = timeline
        self._time_base = stream.time_base
        self._display_order = DisplayOrder()
        self._repeats = RepeatDetector()
        self._corrections = NO_CORRECTIONS
        self._stated_aspect = stream.sample_aspect_ratio
        self._stated_matrix = stream.codec_context.coded_side_data.get("display_matrix")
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
        if packet is not None:
            self._deblocking.add(packet, self._codec.context)
            mode = Mode(self._deblocking.is_skipped)
            if mode != self._codec.mode:
                yield from self._frames(None)
                self._codec.change_to(mode)
        yield from self._frames(packet)

    def _frames(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet is not None:
            self._time_base = packet.time_base
            self._display_order.add(packet)
        elif self._codec.mode is None or self._restarted:
            return  # it holds nothing
        try:
            with av.logging.Capture() as log:
                pictures = self._codec.decode(packet)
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
        self._codec.threads = 2

    def restart(self) -> None:
        """Forgets all pictures, so the next packet must be a key frame."""
        self._codec.flush()
        self._display_order.clear()
        self._restarted = True

    def peek(self, *packets: Packet) -> Peek | None:
        """The last picture of packets that are decoded on their own, between restarts, and so on flat grey."""
        if not (self._codec.mode and self._codec.mode.peeks):
            self._codec.change_to(Mode(skips_deblocking=is_large(self._codec.context), peeks=True))
        try:
            with av.logging.Capture():
                pictures = deque(chain.from_iterable(map(self._codec.decode, [*packets, None])), maxlen=1)
        except av.FFmpegError:
            return None
        finally:
            self.restart()
        if not pictures or (packets[0].is_keyframe and not _is_intact_intra(pictures[0])):
            return None
        check_size(pictures[0].width, pictures[0].height)
        return Peek(self._present(pictures[0], self._timeline.time_s), pictures[0])

    def skip(self, packets: Sequence[Packet]) -> None:
        """Lets the time of undecoded packets pass, so that it is not taken for a jump of the clock."""
        for packet in sorted(packets, key=lambda packet: packet.pts or 0):
            self._timeline.place(seconds(packet.pts, packet.time_base), seconds(packet.duration, packet.time_base))

    def _place(self, picture: av.VideoFrame) -> float | None:
        pts = self._display_order.pts_of(picture, self._codec.context.has_b_frames)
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
            orientation = Orientation.of(picture, self._stated_matrix)
            self._presentation = Presentation(self._corrections, orientation, self._pixel_aspect())
        return Frame(time_s, self._presentation.planes(picture))

    def _pixel_aspect(self) -> float:
        # Of a camera that is joined between key frames, only the decoder comes to know it.
        aspect = float(self._stated_aspect or self._codec.context.sample_aspect_ratio or 1)
        return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0


def _is_intact_intra(picture: av.VideoFrame) -> bool:
    return picture.pict_type == PictureType.I and not picture.is_corrupt


class RepeatKeepingDecoder(Decoder):
    """For output that must have one picture for each of the file's."""

    drops_repeats = False
