"""Finds people: near the positions where they are expected, and in motion that nobody explains."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.detection import Detection, Edges, measure, whole_body, with_track_prior
from gaitwatch.vision.scene import Scene
from gaitwatch.vision.search import BlobSelector
from gaitwatch.vision.settings import DetectorSettings
from gaitwatch.vision.thumbnail import blobs, thumbnail_size
from gaitwatch.vision.window import Position
from gaitwatch.vision.zones import EVERYWHERE, Zones


class PersonDetector:
    """Finds people in one scene, and knows nothing of tracks.

    For each frame, call `begin`, then `detect_near`, then `newcomers` if a search is due, then `end`.
    """

    def __init__(
        self, scene: Scene, frame_size: tuple[int, int], settings: DetectorSettings, zones: Zones = EVERYWHERE
    ) -> None:
        self.scene = scene
        self.frame_size = frame_size
        self._settings = settings
        self._zones = zones
        self._selector = BlobSelector(settings.search)
        self._time_s = 0.0
        self._searched_s = -np.inf
        # Thumbnail masks:
        self._people = np.zeros(thumbnail_size(*frame_size)[::-1], np.uint8)
        self._unexplained = np.zeros_like(self._people)
        self._motion: Image | None = None
        self.overlooked: Image | None = None  # the latest search's motion, if there was a person's worth of it
        self._to_thumbnail = self._people.shape[1] / frame_size[0]

    def is_search_due(self, time_s: float) -> bool:
        return time_s - self._searched_s >= self._settings.search.every_s

    def is_watched(self, position: Position) -> bool:
        width, height = self.frame_size
        feet_y = position.centre_y + position.height / 2
        return self._zones.allows(position.centre_x / width, feet_y / height)

    def show(self, frame: Frame) -> None:
        """Enough for `detect_near`, in a frame from which nothing is to be learned."""
        self._time_s = frame.time_s
        self.scene.show(frame)

    def begin(self, frame: Frame) -> None:
        self.show(frame)
        self._motion = None
        if self.is_search_due(frame.time_s) or self.scene.is_shaking():
            self._motion = self.scene.motion(self._people)

    def end(self, people: Sequence[Box]) -> None:
        """Lets the scene learn from the frame, everywhere but where the people are."""
        self._people = self._covered_by(people)
        if self._motion is not None:
            self.scene.learn(self._motion, self._people)

    def detect_near(self, positions: Sequence[Position]) -> list[Detection | None]:
        """For each position at which someone is expected, who is there. All are segmented in one batch."""
        found = self._detect(positions, expected=True)
        return [each if each and each.confidence >= self._settings.confidence_to_follow else None for each in found]

    def newcomers(self, people: Sequence[Box], room: int) -> Iterator[Detection]:
        """A search for up to `room` people other than these."""
        known = list(people)
        for blob in self._candidates(people)[:room]:
            if detection := self._detect_in(blob, known):
                known.append(detection.silhouette.box)
                yield detection

    def _candidates(self, people: Sequence[Box]) -> list[Box]:
        """The blobs of motion, apart from these people, that are worth trying."""
        if self._motion is None:
            return []
        self._searched_s = self._time_s
        self._unexplained = cv2.subtract(self._motion, self._covered_by(people))
        in_frame = [blob.scaled(1 / self._to_thumbnail) for blob in blobs(self._unexplained)]
        min_height = max(self._settings.search.overlooked_height * min(self.frame_size), self._settings.min_height_px)
        self.overlooked = self._unexplained if any(blob.h > min_height for blob in in_frame) else None
        return self._selector.select(in_frame, self._time_s)

    def _detect_in(self, blob: Box, people: Sequence[Box]) -> Detection | None:
        """The person in one of the candidates, unless the blob belongs to one of these people."""
        if any(blob.shared_area(box) > self._settings.search.explained_share * blob.area for box in people):
            return None
        (detection,) = self._detect([self._position_in(blob)], expected=False)
        if detection and self._is_convincing(detection):
            return detection
        if blob.area <= self._settings.search.max_clutter_share * math.prod(self.frame_size):
            self._selector.note_empty(blob, self._time_s)
        return None

    def _detect(self, positions: Sequence[Position], expected: bool) -> list[Detection | None]:
        """Segments a window at each position, and again at what it shows, until the person is well framed."""
        found: list[Detection | None] = [None] * len(positions)
        pending = dict(enumerate(positions))
        for _ in range(self._settings.tries_to_follow if expected else self._settings.tries_to_start):
            if not pending:
                break
            for index, segmentation in zip(pending, self.scene.segment(list(pending.values())), strict=True):
                if expected:
                    segmentation = with_track_prior(segmentation, self._settings)
                found[index] = measure(segmentation, self._time_s, self.frame_size, self._settings)
            pending = {index: each.position for index, each in enumerate(found) if each and not each.well_framed}
        return found

    def _position_in(self, blob: Box) -> Position:
        rows, columns = blob.scaled(self._to_thumbnail).slices()
        # The fullest column is a trunk, also when the blob holds a shadow or a second person.
        column_sums = self._unexplained[rows, columns].sum(axis=0, dtype=np.float32)
        fullness = cv2.blur(column_sums[None], (self._settings.search.trunk_columns, 1))
        trunk_x = (columns.start + int(fullness.argmax()) + 0.5) / self._to_thumbnail
        cut = Edges(top=rows.start == 0, bottom=rows.stop > len(self._unexplained))
        return whole_body(blob, trunk_x, cut, self.frame_size, self._settings)

    def _is_convincing(self, detection: Detection) -> bool:
        return (
            detection.well_framed
            and detection.confidence >= self._settings.confidence_to_start
            and detection.silhouette.box.h >= self._settings.min_tracked_height_px
            and self.is_watched(detection.position)
        )

    def _covered_by(self, people: Sequence[Box]) -> Image:
        covered = np.zeros_like(self._people)
        for box in people:
            padded = box.padded(self._settings.search.margin * box.h)
            covered[padded.scaled(self._to_thumbnail).slices()] = 255
        return covered
