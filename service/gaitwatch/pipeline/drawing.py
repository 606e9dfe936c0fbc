"""Shows what the pipeline saw: masks as images, and tracks and cycles drawn on the video."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait.walk import Walk
from gaitwatch.pipeline.scene_kinds import SceneKind
from gaitwatch.video.frame import Frame
from gaitwatch.video.repeats import MAX_HOLD_S
from gaitwatch.video.writer import video_writer
from gaitwatch.vision.box import Box
from gaitwatch.vision.silhouette import Silhouette

USED, UNUSED = (80, 220, 80), (60, 160, 255)  # BGR
SAME_FRAME_S = 1e-4  # times are sums, and differ in rounding when frames are left out
MIN_ROWS = 480  # smaller video is enlarged, so that labels can be read


class Recorder:
    """Keeps the outlines of each frame that was analysed. The others were left undecoded, with nobody in them."""

    def __init__(self) -> None:
        self._outlines: list[tuple[float, dict[int, Silhouette]]] = []  # by frame

    def record(self, frame: Frame, outlines: dict[int, Silhouette | None]) -> None:
        if self._outlines and frame.time_s <= self._outlines[-1][0]:
            self._outlines.clear()  # the clip is being read again
        visible = {track: silhouette for track, silhouette in outlines.items() if silhouette}
        self._outlines.append((frame.time_s, visible))

    def write_masks(self, frames: Iterable[Frame], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for number, frame in enumerate(frames):
            png = cv2.imencode(".png", foreground(frame.size, self._outlines_in(frame).values()))[1]
            (folder / f"{number:06d}.png").write_bytes(png.tobytes())

    def boxes(self, walk: Walk) -> list[tuple[float, Box]]:
        """The walk's own boxes, and those of the frames that were passed over between them."""
        boxes = {silhouette.time_s: silhouette.box for silhouette in walk.silhouettes}
        for before_s, after_s in pairwise(list(boxes)):
            if after_s - before_s < 2 * SceneKind.steady_interval_s:
                first, last = (bisect_left(self._outlines, at_s, key=itemgetter(0)) for at_s in (before_s, after_s))
                between = self._outlines[first + 1 : last]
                boxes |= {time_s: seen[walk.track].box for time_s, seen in between if walk.track in seen}
        return sorted(boxes.items())

    def draw(self, frames: Iterable[Frame], walks: Sequence[Walk], path: Path) -> None:
        """Takes the same frames again, since a frame's cycle is only known once its walk has ended."""
        cycles = {
            (walk.track, time_s): bisect_right(walk.cycles, time_s, key=lambda cycle: cycle.silhouettes[0].time_s)
            for walk in walks
            for time_s, _ in self.boxes(walk)
        }
        with video_writer(path) as write:
            for frame in frames:
                scale = max(MIN_ROWS // frame.size[1], 1)
                picture = cv2.resize(frame.to_bgr(), None, fx=scale, fy=scale)
                for track, silhouette in self._outlines_in(frame).items():
                    _annotate(picture, scale, track, silhouette, cycles.get((track, silhouette.time_s)))
                write(picture, frame.time_s)

    def _outlines_in(self, frame: Frame) -> dict[int, Silhouette]:
        """A repeated frame was not analysed, and has the outlines of its original."""
        index = bisect_right(self._outlines, frame.time_s + SAME_FRAME_S, key=itemgetter(0)) - 1
        is_recent = index >= 0 and frame.time_s - self._outlines[index][0] <= MAX_HOLD_S
        return self._outlines[index][1] if is_recent else {}


def foreground(size: tuple[int, int], silhouettes: Iterable[Silhouette], scale: float = 1.0) -> Image:
    mask = np.zeros(size[::-1], np.uint8)
    for silhouette in silhouettes:
        silhouette.paint(mask, scale)
    return mask


def _annotate(picture: Image, scale: int, track: int, silhouette: Silhouette, cycle: int | None) -> None:
    colour = USED if cycle else UNUSED
    mask = foreground((picture.shape[1], picture.shape[0]), [silhouette], scale)
    cv2.drawContours(picture, cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, colour)
    label = f"{track} cycle {cycle}" if cycle else f"{track} {silhouette.flaw or ''}"
    corner = (round(silhouette.box.x * scale), max(round(silhouette.box.y * scale) - 5, 12))
    (width, height), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    cv2.rectangle(picture, (corner[0], corner[1] - height), (corner[0] + width, corner[1] + 3), (0, 0, 0), cv2.FILLED)
    cv2.putText(picture, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)
