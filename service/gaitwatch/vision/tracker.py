"""Follows everyone in view. Motion only starts a track; from then on, the person's own mask leads it."""

from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.scene import Scene
from gaitwatch.vision.sighting import MIN_TRACKED_HEIGHT_PX, Sighting, look, whole_body
from gaitwatch.vision.silhouette import Flaw, Silhouette
from gaitwatch.vision.thumbnail import blobs, thumbnail_size
from gaitwatch.vision.track import Track
from gaitwatch.vision.window import Guess
from gaitwatch.vision.zones import EVERYWHERE, Zones

MAX_TRACKS = 24
SEARCH_EVERY_S = 0.07
SEARCHES_PER_FRAME = 3
FRUITLESS_FOR_S = 0.4  # how long a blob that held nobody is left alone
TRIES_TO_START, TRIES_TO_FOLLOW = 4, 2
CONFIDENCE_TO_START, CONFIDENCE_TO_FOLLOW = 0.85, 0.72
LOST_AFTER_S = 0.3
HIDDEN_FOR_S = 1.2  # how long someone may stay behind another person or a post
SETTLES_AFTER_S = 12.0  # someone who stands this long joins the background
SAME_PERSON_IOU = 0.55
SAME_PERSON_SHARE = 0.8  # of the smaller box
MERGED_SHARE = 0.3
MAX_JUMP = 0.45  # heights between prediction and sighting
MARGIN = 0.06  # heights around a person in which the background is not learned


class Tracker:
    def __init__(self, scene: Scene, size: tuple[int, int], numbers: Iterator[int], zones: Zones = EVERYWHERE) -> None:
        self.scene = scene
        self.size = size
        self.tracks: list[Track] = []
        self.last_motion_s = -np.inf
        self._numbers = numbers
        self._zones = zones
        self._people = np.zeros(thumbnail_size(*size)[::-1], np.uint8)
        self._scale = self._people.shape[1] / size[0]
        self._searched_s = -np.inf
        self._fruitless: list[tuple[float, Box]] = []

    def step(self, frame: Frame) -> dict[int, Silhouette | None]:
        """Each live track's outline by its number; None for someone who is hidden just now."""
        now_s = frame.time_s
        motion = self.scene.observe(frame, self._people)
        self.tracks = [track for track in self.tracks if self._is_alive(track, now_s)]
        for track in self.tracks:
            track.sighting = self._follow(track, now_s)
        self._untangle(now_s)
        for track in self.tracks:
            if track.sighting:
                self._confirm(track, track.sighting)
        if now_s - self._searched_s >= SEARCH_EVERY_S:
            self._search(motion, now_s)
        self._people = self._covered()
        self.scene.learn(motion, self._people)
        return {track.number: track.sighting.silhouette if track.sighting else None for track in self.tracks}

    def _is_alive(self, track: Track, now_s: float) -> bool:
        proven = track.seen_s - track.born_s > LOST_AFTER_S
        leaving = track.last.silhouette.flaw is Flaw.CUT
        missed = track.sighting is None or now_s - track.seen_s > HIDDEN_FOR_S
        patience_s = HIDDEN_FOR_S if proven and not leaving else LOST_AFTER_S * (not leaving)
        settled = now_s - track.moved_s > SETTLES_AFTER_S and not self.scene.presegmented
        lost = missed and now_s - track.seen_s > patience_s
        return not lost and not settled and self._is_watched(track.place)

    def _is_watched(self, place: Guess) -> bool:
        return self._zones.allows(place.centre_x / self.size[0], (place.centre_y + place.height / 2) / self.size[1])

    def _follow(self, track: Track, now_s: float) -> Sighting | None:
        guess = track.predict(now_s)
        sighting = look(self.scene, guess, now_s, self.size, TRIES_TO_FOLLOW)
        if sighting is None or sighting.confidence < CONFIDENCE_TO_FOLLOW:
            return None
        entering = track.last.silhouette.flaw is Flaw.CUT or track.seen_s - track.born_s < LOST_AFTER_S
        return sighting if entering or _error(sighting.place, guess) < MAX_JUMP else None

    def _untangle(self, now_s: float) -> None:
        """Two tracks on one body: the one that expected it there keeps it. Overlapping bodies are merged."""
        doubles = []
        for pair in combinations(self.tracks, 2):
            first, second = pair
            if first.sighting and second.sighting and _same_person(first.sighting, second.sighting):
                newcomer = second.seen_s - second.born_s < LOST_AFTER_S
                errors = [_error(each.sighting.place, each.predict(now_s)) for each in pair if each.sighting]
                loser = second if newcomer or errors[1] >= errors[0] else first
                loser.sighting = None
                if newcomer:
                    doubles.append(second)
                    continue
            if min(each.seen_s - each.born_s for each in pair) > 0:
                one, other = ((each.sighting.place if each.sighting else each.predict(now_s)).box() for each in pair)
                if one.shared_area(other) > MERGED_SHARE * min(one.area, other.area):
                    first.mark_merged(second)
                    second.mark_merged(first)
        self.tracks = [track for track in self.tracks if track not in doubles]

    def _confirm(self, track: Track, sighting: Sighting) -> None:
        track.confirm(sighting)
        if sighting.silhouette.flaw in (Flaw.MERGED, Flaw.CUT):
            return
        if track.crossed and not track.is_surely_itself(sighting):
            track.number, track.colours = next(self._numbers), None
        track.crossed.clear()
        track.remember_colours(sighting)

    def _search(self, motion: Image, now_s: float) -> None:
        self._searched_s = now_s
        self._fruitless = [(when_s, box) for when_s, box in self._fruitless if now_s - when_s < FRUITLESS_FOR_S]
        unexplained = motion.copy()
        for silhouette in self._silhouettes():
            unexplained[silhouette.box.padded(MARGIN * silhouette.box.h).scaled(self._scale).slices()] = 0
        candidates = [blob.scaled(1 / self._scale) for blob in blobs(unexplained)]
        if candidates:
            self.last_motion_s = now_s
        fresh = [blob for blob in candidates if all(blob.iou(box) < 0.6 for _, box in self._fruitless)]
        for blob in fresh[: min(SEARCHES_PER_FRAME, MAX_TRACKS - len(self.tracks))]:
            if any(blob.shared_area(each.box) > blob.area / 2 for each in self._silhouettes()):
                continue
            if sighting := self._find_in(blob, unexplained, now_s):
                self.tracks.append(Track(next(self._numbers), sighting))
            else:
                self._fruitless.append((now_s, blob))

    def _find_in(self, blob: Box, motion: Image, now_s: float) -> Sighting | None:
        rows, columns = blob.scaled(self._scale).slices()
        # The fullest column is a trunk, also when the blob holds a shadow or a second person.
        fullness = cv2.blur(motion[rows, columns].sum(axis=0, dtype=np.float32)[None], (5, 1))
        trunk_x = (columns.start + int(fullness.argmax()) + 0.5) / self._scale
        height, centre_y = whole_body(blob, rows.start == 0, rows.stop > len(motion), self.size)
        guess = Guess(trunk_x, centre_y, max(height, MIN_TRACKED_HEIGHT_PX))
        sighting = look(self.scene, guess, now_s, self.size, TRIES_TO_START)
        if sighting is None or not sighting.settled or sighting.confidence < CONFIDENCE_TO_START:
            return None
        known = any(track.sighting and _same_person(track.sighting, sighting) for track in self.tracks)
        tall_enough = sighting.silhouette.box.h >= MIN_TRACKED_HEIGHT_PX
        return sighting if tall_enough and not known and self._is_watched(sighting.place) else None

    def _silhouettes(self) -> list[Silhouette]:
        return [track.sighting.silhouette for track in self.tracks if track.sighting]

    def _covered(self) -> Image:
        people = np.zeros_like(self._people)
        for silhouette in self._silhouettes():
            people[silhouette.box.padded(MARGIN * silhouette.box.h).scaled(self._scale).slices()] = 255
        return people


def _error(found: Guess, expected: Guess) -> float:
    return float(np.linalg.norm(np.subtract(found, expected))) / expected.height


def _same_person(first: Sighting, second: Sighting) -> bool:
    one, other = first.silhouette.box, second.silhouette.box
    if abs(first.place.centre_x - second.place.centre_x) > 0.12 * max(one.h, other.h):
        return one.shared_area(other) > 0.95 * min(one.area, other.area) and min(one.h, other.h) < 0.6 * max(
            one.h, other.h
        )
    return one.iou(other) > SAME_PERSON_IOU or one.shared_area(other) > SAME_PERSON_SHARE * min(one.area, other.area)
