"""What a camera sees right now. It is drawn only when someone asks, and never stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import cv2

from gaitwatch.arrays import above
from gaitwatch.video.frame import Frame
from gaitwatch.vision.silhouette import Flaw, Silhouette

LIVE_WIDTH_PX = 800


@dataclass(frozen=True)
class TrackOverlay:
    """Coordinates are pixels of the whole frame."""

    track: int
    box: tuple[int, int, int, int]
    outline: list[list[tuple[int, int]]]
    cycles: float  # roughly how many the present walk has lasted
    flaw: Flaw | None

    @classmethod
    def of(cls, track: int, silhouette: Silhouette, cycles: float) -> Self:
        x, y, width, height = silhouette.box
        contours, _ = cv2.findContours(above(silhouette.mask), cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_L1)
        placed = ((each[:, 0] + 0.5) * height / len(silhouette.mask) + (x, y) for each in contours)
        outline = [[(round(across), round(down)) for across, down in each.tolist()] for each in placed]
        return cls(track, (round(x), round(y), round(width), round(height)), outline, round(cycles, 2), silhouette.flaw)


@dataclass(frozen=True)
class LiveView:
    """A JPEG of the latest frame, and the tracks in it."""

    jpeg: bytes
    size: tuple[int, int]  # of the whole frame
    figures: list[TrackOverlay]

    @classmethod
    def of(
        cls, frame: Frame, outlines: Mapping[int, Silhouette | None], cycles: Mapping[int, float], reduced: bool
    ) -> Self:
        shown = frame
        scale = LIVE_WIDTH_PX / frame.size[0]
        if reduced and scale < 1:
            shown = Frame(frame.time_s, tuple(cv2.resize(plane, None, fx=scale, fy=scale) for plane in frame.planes))
        jpeg = cv2.imencode(".jpg", shown.to_bgr(), (cv2.IMWRITE_JPEG_QUALITY, 75 if reduced else 90))[1].tobytes()
        figures = [TrackOverlay.of(track, seen, cycles.get(track, 0)) for track, seen in outlines.items() if seen]
        return cls(jpeg, frame.size, figures)
