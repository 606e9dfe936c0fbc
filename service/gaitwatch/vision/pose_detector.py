"""Finds people in a scene that has no background."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaitwatch.arrays import Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.detection import Detection, measure
from gaitwatch.vision.detector import PersonDetector
from gaitwatch.vision.pose_scene import MIN_PRESENCE, PoseScene
from gaitwatch.vision.pose_search import WindowSelector
from gaitwatch.vision.settings import DetectorSettings, PoseSearchSettings
from gaitwatch.vision.window import Position
from gaitwatch.vision.zones import EVERYWHERE, Zones

CLUE_SETTINGS = DetectorSettings(pose_search=PoseSearchSettings(first_runs=6))


class Clue(NamedTuple):
    """A frame with motion that the people found in it do not explain."""

    frame: Frame
    motion: Image  # a thumbnail mask
    people: Sequence[Box]


def shows_someone(clue: Clue) -> bool:
    """Whether that motion is a person, rather than leaves, rain or a car."""
    detector = PoseDetector(PoseScene(), clue.frame.size, CLUE_SETTINGS)
    detector.show(clue.frame)
    return any(detector.search(clue.motion, clue.people, room=1))


class PoseDetector(PersonDetector):
    """Follows people by their masks, like any detector, and closes in on newcomers by their joints."""

    scene: PoseScene

    def __init__(
        self, scene: PoseScene, frame_size: tuple[int, int], settings: DetectorSettings, zones: Zones = EVERYWHERE
    ) -> None:
        super().__init__(scene, frame_size, settings, zones)
        self._windows = WindowSelector(frame_size, settings.pose_search)

    def newcomers(self, people: Sequence[Box], room: int) -> Iterator[Detection]:
        if self._motion is not None and room > 0:
            yield from self.search(self._motion, people, room)

    def search(self, motion: Image, people: Sequence[Box], room: int) -> Iterator[Detection]:
        known = list(people)
        for position in self._windows.select(motion & ~self._covered_by(people), known, self._time_s):
            if detection := self._close_in(position, known):
                known.append(detection.silhouette.box)
                yield detection
            if len(known) - len(people) == room:
                return

    def _close_in(self, position: Position, people: Sequence[Box]) -> Detection | None:
        """Moves the window to where the joints point, until it frames someone whose mask agrees with them."""
        settings = self._settings.pose_search
        for _ in range(self._settings.tries_to_start):
            self._windows.spend()
            pose = self.scene.pose_at(position)
            if pose.presence < MIN_PRESENCE or pose.lean_deg > settings.max_lean_deg:
                return None
            if any(pose.position.box().iou(box) > settings.known_iou for box in people):
                return None
            segmentation = self.scene.segmentation(pose, position)
            detection = measure(segmentation, self._time_s, self.frame_size, self._settings)
            if detection and pose.presence >= settings.presence_to_start and self._is_convincing(detection):
                return detection if pose.position.frames(detection.position) else None
            position = detection.position if detection and position.frames(pose.position) else pose.position
        return None
