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
from gaitwatch.video.writer import video_writer
from gaitwatch.vision.box import Box
from gaitwatch.vision.silhouette import Silhouette

USED, UNUSED = (80, 220, 80), (60, 160, 255)  # BGR
MIN_ROWS = 480  # smaller video is enlarged, so that labels can be read


class Recorder:
    """Keeps every frame's outlines for drawing, and writes their masks to a folder if it is given one."""

    def __init__(self, mask_folder: Path | None) -> None:
        self._mask_folder = mask_folder
        self._outlines: list[tuple[float, dict[int, Silhouette]]] = []  # by frame

    def record(self, frame: Frame, outlines: dict[int, Silhouette | None]) -> None:
        visible = {track: silhouette for track, silhouette in outlines.items() if silhouette}
        if self._mask_folder:
            self._mask_folder.mkdir(parents=True, exist_ok=True)
            png = cv2.imencode(".png", foreground(frame.size, visible.values()))[1]
            (self._mask_folder / f"{len(self._outlines):06d}.png").write_bytes(png.tobytes())
        self._outlines.append((frame.time_s, visible))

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
            for frame, (_, outlines) in zip(frames, self._outlines, strict=True):
                scale = max(MIN_ROWS // frame.size[1], 1)
                picture = cv2.resize(frame.to_bgr(), None, fx=scale, fy=scale)
                for track, silhouette in outlines.items():
                    _annotate(picture, scale, track, silhouette, cycles.get((track, silhouette.time_s)))
                write(picture, frame.time_s)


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
