"""Shows what the pipeline saw: masks as images, and tracks and cycles drawn on the video."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait.walk import Walk
from gaitwatch.video.frame import Frame
from gaitwatch.video.writer import video_writer
from gaitwatch.vision.silhouette import Silhouette

USED, UNUSED = (80, 220, 80), (60, 160, 255)  # BGR
MIN_ROWS = 480  # smaller video is enlarged, so that labels can be read


class Recorder:
    def __init__(self, mask_folder: Path | None, keep_outlines: bool) -> None:
        self._mask_folder, self._keep_outlines = mask_folder, keep_outlines
        self._outlines: list[dict[int, Silhouette]] = []

    def record(self, frame: Frame, outlines: dict[int, Silhouette | None]) -> None:
        visible = {track: silhouette for track, silhouette in outlines.items() if silhouette}
        if self._mask_folder:
            self._mask_folder.mkdir(parents=True, exist_ok=True)
            png = cv2.imencode(".png", foreground(frame.size, visible.values()))[1]
            (self._mask_folder / f"{len(self._outlines):06d}.png").write_bytes(png.tobytes())
        self._outlines.append(visible if self._keep_outlines else {})

    def draw(self, frames: Iterable[Frame], walks: Sequence[Walk], path: Path) -> None:
        """Takes the same frames again, since a frame's cycle is only known once its walk has ended."""
        cycles = {
            (walk.track, silhouette.time_s): number
            for walk in walks
            for number, cycle in enumerate(walk.cycles, 1)
            for silhouette in cycle.silhouettes
        }
        with video_writer(path) as write:
            for frame, outlines in zip(frames, self._outlines, strict=True):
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
    cv2.putText(picture, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)
