"""Follows everyone in view. Motion only starts a track; from then on, the person's own mask leads it."""

import math
from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.scene import Scene
from gaitwatch.vision.search import Search
from gaitwatch.vision.sighting import MIN_TRACKED_HEIGHT_PX, Sighting, look, whole_body
from gaitwatch.vision.silhouette import Flaw, Silhouette
from gaitwatch.vision.thumbnail import blobs, thumbnail_size
from gaitwatch.vision.track import Track
from gaitwatch.vision.window import Guess
from gaitwatch.vision.zones import EVERYWHERE, Zones

MAX_PEOPLE = 24
MAX_TRACKS = MAX_PEOPLE + 1  # one more shows that the limit is passed
CROWD = 3  # among so many, someone is always entering or leaving
SEARCH_EVERY_S = 0.11
CONFIDENCE_TO_START, CONFIDENCE_TO_FOLLOW = 0.8, 0.74
LOST_AFTER_S = 0.3
HIDDEN_FOR_S = 1.2  # how long someone may stay behind another person or a post
SETTLES_AFTER_S = 12.0  # someone who stands this long joins the background
STILLBORN_S = 2.5  # a track that has never moved is a stain in the background, or no walker
SAME_PERSON_IOU = 0.55
SAME_PERSON_SHARE = 0.8  # of the smaller box
PART_HEIGHT, YOUNG_S = 0.8, 0.8
SUDDEN_GROWTH = 1.1
MERGED_SHARE = 0.3
FAR_APART = 1.0  # of two people's heights together: nothing of theirs can touch
MAX_JUMP = 0.45  # heights between prediction and sighting
MARGIN = 0.06  # heights around a person in which the background is not learned


class Tracker:
    def __init__(self, scene: Scene, size: tuple[int, int], numbers: Iterator[int], zones: Zones = EVERYWHERE) -> None:
        self.scene = scene
        self.size = size
        self.tracks: list[Track] = []
        self._numbers = numbers
        self._zones = zones
        self._people = np.zeros(thumbnail_size(*size)[::-1], np.uint8)
        self._scale = self._people.shape[1] / size[0]
        self._searched_s = -np.inf
        self._blobs = Search()

    @property
    def is_steady(self) -> bool:
        """Whether people are being followed in video, and none is just entering or leaving, or there is a crowd."""
        settled = (track.is_proven and track.last.silhouette.flaw is not Flaw.CUT for track in self.tracks)
        return bool(self.tracks) and not self.scene.presegmented and (len(self.tracks) >= CROWD or all(settled))

    def glance(self, frame: Frame) -> dict[int, Silhouette | None]:
        """The outlines in a frame between two steps. Nothing is learned from it."""
        self.scene.show(frame)
        seen = self._follow([track for track in self.tracks if track.sighting], frame.time_s)
        return {track.number: seen[track].silhouette if track in seen else None for track in self.tracks}

    def step(self, frame: Frame) -> dict[int, Silhouette | None]:
        """Each live track's outline by its number; None for someone who is hidden just now."""
        now_s = frame.time_s
        searching = now_s - self._searched_s >= SEARCH_EVERY_S
        if not searching and not self.tracks:
            return {}
        self.scene.show(frame)
        # A shaking camera must be followed in every frame; a steady one only when motion is wanted.
        motion = self.scene.motion(self._people) if searching or self.scene.is_shaking() else None
        self.tracks = [track for track in self.tracks if self._is_alive(track, now_s)]
        # Someone who has been hidden for a while is looked for no more often than newcomers are.
        sought = [each for each in self.tracks if searching or each.sighting or now_s - each.seen_s <= LOST_AFTER_S]
        seen = self._follow(sought, now_s)
        for track in self.tracks:
            track.sighting = seen.get(track)
        self._untangle(now_s)
        for track in self.tracks:
            if track.sighting:
                self._confirm(track, track.sighting)
        if searching and motion is not None:
            self._search(motion, now_s)
        self._people = self._covered()
        if motion is not None:
            self.scene.learn(motion, self._people)
        return {track.number: track.sighting.silhouette if track.sighting else None for track in self.tracks}

    def _is_alive(self, track: Track, now_s: float) -> bool:
        leaving = track.last.silhouette.flaw is Flaw.CUT
        missed = track.sighting is None or now_s - track.seen_s > HIDDEN_FOR_S
        patience_s = HIDDEN_FOR_S if track.is_proven and not leaving else LOST_AFTER_S * (not leaving)
        rest_s = SETTLES_AFTER_S if track.moved_s > track.born_s else STILLBORN_S
        settled = now_s - track.moved_s > rest_s and not self.scene.presegmented
        lost = missed and now_s - track.seen_s > patience_s
        return not lost and not settled and self._is_watched(track.place)

    def _is_watched(self, place: Guess) -> bool:
        return self._zones.allows(place.centre_x / self.size[0], (place.centre_y + place.height / 2) / self.size[1])

    def _follow(self, tracks: list[Track], now_s: float) -> dict[Track, Sighting]:
        guesses = [track.predict(now_s) for track in tracks]
        found = zip(tracks, guesses, look(self.scene, guesses, now_s, self.size, expected=True), strict=True)
        return {track: sighting for track, guess, sighting in found if sighting and _continues(track, guess, sighting)}

    def _untangle(self, now_s: float) -> None:
        """Two tracks on one body: the one that expected it there keeps it. Overlapping bodies are merged."""
        doubles = []
        for pair in combinations(self.tracks, 2):
            first, second = pair
            if abs(first.place.centre_x - second.place.centre_x) > FAR_APART * (
                first.place.height + second.place.height
            ):
                continue
            if first.sighting and second.sighting and _same_person(first.sighting, second.sighting):
                if double := _double(first, second):
                    doubles.append(double)
                    continue
                errors = [_error(each.sighting.place, each.predict(now_s)) for each in pair if each.sighting]
                (second if errors[1] >= errors[0] else first).sighting = None
            if min(each.seen_s - each.born_s for each in pair) > 0:
                one, other = ((each.sighting.place if each.sighting else each.predict(now_s)).box() for each in pair)
                overlap = one.shared_area(other) > MERGED_SHARE * min(one.area, other.area)
                if overlap or _has_swallowed(first, second) or _has_swallowed(second, first):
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
        unexplained = motion.copy()
        for silhouette in self._silhouettes():
            unexplained[silhouette.box.padded(MARGIN * silhouette.box.h).scaled(self._scale).slices()] = 0
        candidates = [blob.scaled(1 / self._scale) for blob in blobs(unexplained)]
        for blob in self._blobs.choose(candidates, now_s)[: MAX_TRACKS - len(self.tracks)]:
            if any(blob.shared_area(each.box) > blob.area / 2 for each in self._silhouettes()):
                continue
            if sighting := self._find_in(blob, unexplained, now_s):
                self._start(sighting)
            else:
                self._blobs.note_fruitless(blob, now_s)

    def _start(self, sighting: Sighting) -> None:
        """A new track, unless one has this person. One that had only their legs or trunk makes way."""
        rivals = [track for track in self.tracks if track.sighting and _same_person(track.sighting, sighting)]
        if all(_is_part_of(track, sighting) for track in rivals):
            self.tracks = [track for track in self.tracks if track not in rivals]
            self.tracks.append(Track(next(self._numbers), sighting))

    def _find_in(self, blob: Box, motion: Image, now_s: float) -> Sighting | None:
        rows, columns = blob.scaled(self._scale).slices()
        # The fullest column is a trunk, also when the blob holds a shadow or a second person.
        fullness = cv2.blur(motion[rows, columns].sum(axis=0, dtype=np.float32)[None], (5, 1))
        trunk_x = (columns.start + int(fullness.argmax()) + 0.5) / self._scale
        height, centre_y = whole_body(blob, rows.start == 0, rows.stop > len(motion), self.size)
        guess = Guess(trunk_x, centre_y, max(height, MIN_TRACKED_HEIGHT_PX))
        (sighting,) = look(self.scene, [guess], now_s, self.size, expected=False)
        if sighting is None or not sighting.settled or sighting.confidence < CONFIDENCE_TO_START:
            return None
        tall_enough = sighting.silhouette.box.h >= MIN_TRACKED_HEIGHT_PX
        return sighting if tall_enough and self._is_watched(sighting.place) else None

    def _silhouettes(self) -> list[Silhouette]:
        return [track.sighting.silhouette for track in self.tracks if track.sighting]

    def _covered(self) -> Image:
        people = np.zeros_like(self._people)
        for silhouette in self._silhouettes():
            people[silhouette.box.padded(MARGIN * silhouette.box.h).scaled(self._scale).slices()] = 255
        return people


def _continues(track: Track, guess: Guess, sighting: Sighting) -> bool:
    entering = track.last.silhouette.flaw is Flaw.CUT or not track.is_proven
    return sighting.confidence >= CONFIDENCE_TO_FOLLOW and (entering or _error(sighting.place, guess) < MAX_JUMP)


def _error(found: Guess, expected: Guess) -> float:
    return math.dist(found, expected) / expected.height


def _double(older: Track, newer: Track) -> Track | None:
    """Of two tracks on one body, the one that never was a person of its own."""
    if older.sighting and newer.sighting:
        if _is_part_of(older, newer.sighting):
            return older
        if _is_part_of(newer, older.sighting) or not newer.is_proven:
            return newer
    return None


def _is_part_of(track: Track, whole: Sighting) -> bool:
    part = track.sighting or track.last
    young = track.seen_s - track.born_s < YOUNG_S
    return young and part.silhouette.box.h < PART_HEIGHT * whole.silhouette.box.h and part.confidence < whole.confidence


def _has_swallowed(track: Track, other: Track) -> bool:
    """Whether an outline has suddenly grown, right where someone else is."""
    if track.sighting is None or not track.is_proven:
        return False
    box = track.sighting.silhouette.box
    return box.h > SUDDEN_GROWTH * track.stature and box.padded(box.h / 4).shared_area(other.place.box()) > 0


def _same_person(first: Sighting, second: Sighting) -> bool:
    one, other = first.silhouette.box, second.silhouette.box
    if abs(first.place.centre_x - second.place.centre_x) > 0.12 * max(one.h, other.h):
        return one.shared_area(other) > 0.95 * min(one.area, other.area) and min(one.h, other.h) < 0.6 * max(
            one.h, other.h
        )
    return one.iou(other) > SAME_PERSON_IOU or one.shared_area(other) > SAME_PERSON_SHARE * min(one.area, other.area)
