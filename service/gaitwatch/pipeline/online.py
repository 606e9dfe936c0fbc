"""The one way from frames to walks, for clips and cameras alike."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from gaitwatch.gait.finder import WalkFinder
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import MAX_FRAME_GAP_S
from gaitwatch.vision.background import Background
from gaitwatch.vision.mask_scene import MaskScene
from gaitwatch.vision.scene import FilmedScene, Scene
from gaitwatch.vision.silhouette import Silhouette
from gaitwatch.vision.tracker import Tracker
from gaitwatch.vision.zones import EVERYWHERE, Zones

# Cutting masks is the main cost, and 12 a second tell as much as 25. Only entering and leaving need more.
MIN_INTERVAL_S, STEADY_INTERVAL_S = 0.025, 0.045
# By then the background has taken in whatever was left behind. Shorter lulls cost more to gate than to decode.
IDLE_AFTER_S = 3.5


class Pipeline:
    def __init__(self, zones: Zones = EVERYWHERE, provisional: bool = False) -> None:
        self.outlines: dict[int, Silhouette | None] = {}  # of the latest frame, by track
        self.tracker: Tracker | None = None
        self.primed: Background | None = None  # what the scene starts from, instead of its first frame
        self._zones, self._provisional = zones, provisional
        self._numbers = count(1)
        self._finders: dict[int, WalkFinder] = {}
        self._colours: dict[int, tuple[float, ...]] = {}
        self._time_s = -1.0
        self.people = 0  # tracks that lasted
        self.tracked_s = -math.inf  # when anyone was last followed

    @property
    def has_traffic(self) -> bool:
        """Whether anyone is in view, or lately was."""
        return bool(self.outlines) or self._time_s - self.tracked_s <= IDLE_AFTER_S

    @property
    def is_idle(self) -> bool:
        """Whether frames that show no change could be left out from now on, at no loss."""
        return self.tracker is not None and not self.has_traffic

    def feed(self, frame: Frame) -> list[Walk | Skipped]:
        steady = self.tracker is not None and self.tracker.is_steady
        if frame.time_s - self._time_s < (STEADY_INTERVAL_S if steady else MIN_INTERVAL_S):
            return []
        broken = self.tracker and (self.tracker.size != frame.size or frame.time_s - self._time_s > MAX_FRAME_GAP_S)
        results = self.flush() if broken else []
        self._time_s = frame.time_s
        if self.tracker is None or self.tracker.size != frame.size:
            self.tracker = Tracker(self._scene(frame), frame.size, self._numbers, self._zones)
        self.outlines = self.tracker.step(frame)
        for each in self.tracker.tracks:
            if each.colours is not None and each.number in self.outlines:
                self._colours[each.number] = tuple(each.colours.tolist())
        if any(self.outlines.values()):
            self.tracked_s = frame.time_s
        results += self._close(self._finders.keys() - self.outlines.keys())
        for track, silhouette in self.outlines.items():
            if track not in self._finders:
                filmed = not self.tracker.scene.presegmented
                self._finders[track] = WalkFinder(track, frame.size, filmed, self._provisional)
            results += self._coloured(self._finders[track].add(frame.time_s, silhouette))
        return results

    def outlines_in(self, frame: Frame) -> dict[int, Silhouette | None]:
        """For the frame just fed, also if it was passed over. Changes no result."""
        if self.tracker and frame.time_s > self._time_s and self.tracker.size == frame.size:
            return self.tracker.glance(frame)
        return self.outlines

    def cycles_so_far(self) -> dict[int, float]:
        return {track: finder.cycles_so_far for track, finder in self._finders.items()}

    def flush(self) -> list[Walk | Skipped]:
        """End every track, because the video has ended or broken off."""
        if self.tracker:
            self.tracker.tracks.clear()
        self.outlines = {}
        return list(self._close(set(self._finders)))

    def forget_scene(self) -> None:
        """After an outage, the light or the view may be anything."""
        self.tracker = None

    def _close(self, tracks: set[int]) -> Iterator[Walk | Skipped]:
        for track in sorted(tracks):
            finder = self._finders.pop(track)
            yield from self._coloured(finder.close())
            self._colours.pop(track, None)
            self.people += finder.has_reported

    def _coloured(self, results: Iterable[Walk | Skipped]) -> Iterator[Walk | Skipped]:
        for each in results:
            yield replace(each, colours=self._colours.get(each.track, ())) if isinstance(each, Walk) else each

    def _scene(self, frame: Frame) -> Scene:
        if len(frame.planes) == 1:
            return MaskScene()
        background, self.primed = self.primed or Background(frame.planes), None
        return FilmedScene(background)
