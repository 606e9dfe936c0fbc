"""Follows everyone in view. Motion only starts a track; from then on, the person's own mask leads it."""

import math
from collections.abc import Iterator
from itertools import combinations

from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.detection import Detection
from gaitwatch.vision.detector import PersonDetector
from gaitwatch.vision.settings import TrackerSettings
from gaitwatch.vision.silhouette import Flaw, Silhouette
from gaitwatch.vision.track import Track
from gaitwatch.vision.window import Position


class Tracker:
    """Joins a detector's detections into tracks, each of one person. In doubt, a track gets a new number."""

    def __init__(self, detector: PersonDetector, numbers: Iterator[int], settings: TrackerSettings) -> None:
        self.detector = detector
        self.tracks: list[Track] = []
        self._numbers = numbers
        self._settings = settings

    @property
    def is_steady(self) -> bool:
        """Whether people are being followed and none is just entering or leaving, or there is a crowd."""
        if len(self.tracks) >= self._settings.crowd:
            return True
        return bool(self.tracks) and all(track.is_confirmed and not track.is_at_edge for track in self.tracks)

    def step(self, frame: Frame) -> dict[int, Silhouette | None]:
        """The outline of each track in a watched zone, by its number; None for someone who is hidden just now."""
        now_s = frame.time_s
        searching = self.detector.is_search_due(now_s)
        if not searching and not self.tracks:
            return {}
        self.detector.begin(frame)
        self.tracks = [track for track in self.tracks if self._is_alive(track, now_s)]
        found = self._follow(self.tracks if searching else self._lately_seen(now_s), now_s)
        for track in self.tracks:
            track.detection = found.get(track)
        self._resolve_overlaps(now_s)
        for track in self.tracks:
            if track.detection:
                self._update(track, track.detection)
            track.is_watched = self.detector.is_watched(track.position)
            if track.is_watched:
                track.watched_s = now_s
        if searching:
            self._start_tracks()
        self.detector.end(self._boxes())
        return {track.number: track.detection.silhouette if track.detection else None for track in self.watched()}

    def peek(self, frame: Frame) -> dict[int, Silhouette | None]:
        """The outlines in a frame between two steps. Nothing is learned from it."""
        self.detector.show(frame)
        found = self._follow([track for track in self.tracks if track.detection], frame.time_s)
        return {track.number: found[track].silhouette if track in found else None for track in self.watched()}

    def _is_alive(self, track: Track, now_s: float) -> bool:
        has_left = not track.is_watched and now_s - track.watched_s > self._settings.max_ignored_s
        return not (has_left or track.is_lost(now_s) or track.is_stationary(now_s))

    def watched(self) -> list[Track]:
        """The tracks that are not in an ignored zone."""
        return [track for track in self.tracks if track.is_watched]

    def _lately_seen(self, now_s: float) -> list[Track]:
        """Someone who has been hidden for longer is looked for no more often than newcomers are."""
        return [each for each in self.tracks if each.detection or now_s - each.seen_s <= self._settings.lost_after_s]

    def _follow(self, tracks: list[Track], now_s: float) -> dict[Track, Detection]:
        predictions = [track.predict(now_s) for track in tracks]
        detections = self.detector.detect_near(predictions)
        found = {}
        for track, predicted, detection in zip(tracks, predictions, detections, strict=True):
            entering = track.is_at_edge or not track.is_confirmed  # its position is still unreliable
            if detection and (entering or _error(detection.position, predicted) < self._settings.max_jump):
                found[track] = detection
        return found

    def _resolve_overlaps(self, now_s: float) -> None:
        """Of two tracks on one body, the one that expected it there keeps it. Bodies that overlap are merged."""
        duplicates = []
        for older, newer in combinations(self.tracks, 2):
            reach = self._settings.far_apart * (older.position.height + newer.position.height)
            if abs(older.position.centre_x - newer.position.centre_x) > reach:
                continue
            if older.detection and newer.detection and self._is_same_person(older.detection, newer.detection):
                if not newer.is_confirmed:
                    duplicates.append(newer)
                    continue
                older_error = _error(older.detection.position, older.predict(now_s))
                newer_error = _error(newer.detection.position, newer.predict(now_s))
                loser = newer if newer_error >= older_error else older
                loser.detection = None
            if self._are_merged(older, newer, now_s):
                older.mark_merged(newer)
                newer.mark_merged(older)
        self.tracks = [track for track in self.tracks if track not in duplicates]

    def _update(self, track: Track, detection: Detection) -> None:
        track.update(detection)
        if detection.silhouette.flaw in (Flaw.MERGED, Flaw.CUT):
            return
        if (track.crossed or track.was_hidden) and not track.is_surely_itself(detection):
            track.number = next(self._numbers)
            track.colours = None
        track.crossed.clear()
        track.was_hidden = False
        track.update_colours(detection)

    def _start_tracks(self) -> None:
        room = self._settings.max_tracks - len(self.tracks)
        for detection in self.detector.newcomers(self._boxes(), room):
            if not self._is_tracked(detection):
                self.tracks.append(Track(next(self._numbers), detection, self._settings))

    def _is_tracked(self, detection: Detection) -> bool:
        return any(each.detection and self._is_same_person(each.detection, detection) for each in self.tracks)

    def _boxes(self) -> list[Box]:
        return [track.detection.silhouette.box for track in self.tracks if track.detection]

    def _is_same_person(self, first: Detection, second: Detection) -> bool:
        settings = self._settings
        one, other = first.silhouette.box, second.silhouette.box
        if abs(first.position.centre_x - second.position.centre_x) > settings.same_line * max(one.h, other.h):
            return False
        return one.iou(other) > settings.same_person_iou or one.overlap(other) > settings.same_person_share

    def _are_merged(self, first: Track, second: Track, now_s: float) -> bool:
        if not (first.age_s and second.age_s):
            return False  # a single detection may be nobody
        one, other = (each.detection.position if each.detection else each.predict(now_s) for each in (first, second))
        return one.box().overlap(other.box()) > self._settings.merged_share


def _error(found: Position, predicted: Position) -> float:
    """In heights."""
    return math.dist(found, predicted) / predicted.height
