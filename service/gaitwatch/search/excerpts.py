"""Goes back to a recording for a walk's still or clip."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import cv2

from gaitwatch.arrays import Image
from gaitwatch.runtime.files import owner_only
from gaitwatch.search.crowd import Hit
from gaitwatch.search.parts import FoundWalk
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.source import Packet, PacketClock
from gaitwatch.video.timeline import Timeline
from gaitwatch.video.writer import video_writer
from gaitwatch.vision.box import Box

MARGIN_S = 2.0  # of a clip, either side of the walk
FRAME_SLACK_S = 0.01  # less than a frame, and more than the rounding of its time
STILL_ROWS = 270
MARK = (0, 215, 255)  # BGR


def stills(path: Path, walk: FoundWalk) -> tuple[Image, Image] | None:
    """From the middle of the walk: the whole picture with the walker marked, and the walker alone."""
    time_s, box = walk.boxes[len(walk.boxes) // 2]
    frame = next(_frames(path, walk, time_s - FRAME_SLACK_S, walk.end_s + MARGIN_S), None)
    if frame is None:
        return None
    picture = frame.to_bgr()
    half_width = max(box.w * 0.6, box.h * 0.3)
    around = Box(box.centre_x - half_width, box.y - 0.06 * box.h, 2 * half_width, 1.12 * box.h)
    scene = _resized(picture)
    marked = around.scaled(len(scene) / len(picture))
    cv2.rectangle(scene, [round(side) for side in marked], MARK, 2)
    return scene, _resized(picture[around.slices()])


def write_clips(hits: Sequence[Hit], folder: Path) -> list[Path]:
    """Each hit as `<rank>_<id>_<offset>s.mp4`, re-encoded, unmarked and without sound."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths = []
    for rank, hit in enumerate(hits, 1):
        path = folder / f"{rank:02}_{hit.track.id}_{hit.walk.start_s:.0f}s.mp4"
        open(path, "wb", opener=owner_only).close()
        start_s = max(hit.walk.start_s - MARGIN_S, 0)
        with video_writer(path.resolve()) as write:
            for frame in _frames(hit.track.file.path, hit.walk, start_s, hit.walk.end_s + MARGIN_S):
                write(frame.to_bgr(), max(frame.time_s - start_s, 0))
        paths.append(path)
    return paths


def _frames(path: Path, walk: FoundWalk, start_s: float, end_s: float) -> Iterator[Frame]:
    """Upright and in shape, as the walk was found, but at the file's own speed."""
    corrections = replace(walk.corrections, speed=1.0)
    decoder = partial(_SkippingDecoder, start_s=start_s)
    return clip_frames(
        path, decoder, corrections=corrections, start_s=max(start_s, 0), end_s=end_s, max_duration_s=math.inf
    )


def _resized(picture: Image) -> Image:
    scale = STILL_ROWS / len(picture)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


class _SkippingDecoder(Decoder):
    """A raw stream allows no seeking. This passes over its packets, up to the last key frame before `start_s`."""

    def __init__(self, stream: av.VideoStream, timeline: Timeline, start_s: float) -> None:
        super().__init__(stream, timeline)
        self._start_s = start_s - MARGIN_S  # in decoding order, which runs ahead
        self._clock = PacketClock()
        self._held: list[Packet] = []

    def decode(self, packet: "Packet | None") -> Iterator[Frame]:
        if packet is not None and packet.pts is None and self._clock.now_s < self._start_s:
            self._clock.advance(packet)
            if packet.is_keyframe:
                self.skip(self._held)
                self._held.clear()
            self._held.append(packet)
            return
        held, self._held = self._held, []
        for each in (*held, packet):
            yield from super().decode(each)
