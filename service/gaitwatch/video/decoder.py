"""Packets to frames."""

import av

from gaitwatch.errors import InputError
from gaitwatch.video.frame import Frame, Presentation
from gaitwatch.video.loss import tells_of_loss
from gaitwatch.video.source import Packet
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
        self.damaged_frames = 0
        self._context = stream.codec_context
        self._context.thread_count = 1  # threads add CPU and delay; cores are shared out by process
        self._context.options = {"max_pixels": str(MAX_PIXELS * 2)}
        self._timeline = timeline
        aspect = float(stream.sample_aspect_ratio or 1)
        self._pixel_aspect = aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0
        self._presentation: Presentation | None = None
        self._smeared = False

    def decode(self, packet: "Packet | None") -> list[Frame]:
        """None drains the frames that the decoder still holds."""
        try:
            with av.logging.Capture() as log:
                pictures = self._context.decode(packet)
        except av.FFmpegError:
            self._smeared = True
            self.damaged_frames += 1
            return []
        self._smeared |= tells_of_loss(log)
        return [frame for picture in pictures if (frame := self._frame(picture))]

    def _frame(self, picture: av.VideoFrame) -> Frame | None:
        check_size(picture.width, picture.height)
        duration_s = float(picture.duration * picture.time_base) if picture.time_base else None
        time_s = self._timeline.place(picture.time, duration_s)
        self._smeared = picture.is_corrupt or (self._smeared and not picture.key_frame)
        if time_s is None or self._smeared:
            self.damaged_frames += 1
            return None
        self._presentation = self._presentation or Presentation.of(picture, self._pixel_aspect)
        return self._presentation.frame(picture, time_s)
