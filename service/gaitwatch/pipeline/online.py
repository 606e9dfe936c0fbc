"""The one way from frames to walks, for clips and cameras alike."""

import math
from collections.abc import Iterable, Iterator
from itertools import count

from gaitwatch.gait.finder import WalkFinder
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.scene_kinds import FIXED_CAMERA, SceneKind
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import MAX_FRAME_GAP_S
from gaitwatch.vision.detector import PersonDetector
from gaitwatch.vision.priming import sampled_ahead
from gaitwatch.vision.silhouette import Silhouette
from gaitwatch.vision.tracker import Tracker
from gaitwatch.vision.zones import EVERYWHERE, Zones

# By then the background has taken in whatever was left behind. Shorter lulls cost more to gate than to decode.
IDLE_AFTER_S = 3.5


class Pipeline:
    """Takes frames one by one, tracks the people in them, and gives each walk as soon as it ends.

    With `provisional`, it also gives walks in progress.
    """

    def __init__(self, kind: SceneKind = FIXED_CAMERA, *, zones: Zones = EVERYWHERE, provisional: bool = False) -> None:
        self.outlines: dict[int, Silhouette | None] = {}  # of the latest frame, by track
        self.tracker: Tracker | None = None
        self.people = 0  # tracks that lasted
        self.tracked_s = -math.inf  # when anyone was last followed
        self._kind = kind
        self._zones = zones
        self._provisional = provisional
        self._stages = [make_stage() for make_stage in kind.stages]
        self._samples: list[Frame] = []  # what the scene starts from, instead of its first frame
        self._numbers = count(1)
        self._finders: dict[int, WalkFinder] = {}
        self._time_s = -1.0

    @property
    def has_traffic(self) -> bool:
        """Whether anyone is in view, or lately was."""
        return bool(self.outlines) or self._time_s - self.tracked_s <= IDLE_AFTER_S

    @property
    def is_idle(self) -> bool:
        """Whether frames that show no change could be left out from now on, at no loss."""
        return self.tracker is not None and not self.has_traffic

    def look_ahead(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """Samples a clip's first seconds for the scene to start from, and gives all the frames back."""
        if self._kind.background_samples:
            self._samples, frames = sampled_ahead(frames, self._kind.background_samples)
        return frames

    def feed(self, frame: Frame) -> list[Walk | Skipped]:
        elapsed_s = frame.time_s - self._time_s
        steady = self.tracker is not None and self.tracker.is_steady
        if elapsed_s < (self._kind.steady_interval_s if steady else self._kind.min_interval_s):
            return []
        self._time_s = frame.time_s
        results = []
        if self.tracker and self.tracker.detector.frame_size != frame.size:
            results += self.flush()
            self.forget_scene()
        elif self.tracker and elapsed_s > MAX_FRAME_GAP_S:
            results += self.flush()
        self._track(frame)
        results += self._close(self._finders.keys() - self.outlines.keys())
        for track, silhouette in self.outlines.items():
            if track not in self._finders:
                self._finders[track] = WalkFinder(track, frame.size, self._kind.walks, self._provisional)
            results += self._staged(self._finders[track].add(frame.time_s, silhouette))
        return results

    def outlines_in(self, frame: Frame) -> dict[int, Silhouette | None]:
        """For the frame just fed, also if it was passed over. Changes no result."""
        if self.tracker and frame.time_s > self._time_s and self.tracker.detector.frame_size == frame.size:
            return self.tracker.peek(frame)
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

    def _track(self, frame: Frame) -> None:
        if self.tracker is None:
            scene = self._kind.open(self._samples or [frame])
            self._samples = []
            detector = PersonDetector(scene, frame.size, self._kind.detector, self._zones)
            self.tracker = Tracker(detector, self._numbers, self._kind.tracker)
        self.outlines = self.tracker.step(frame)
        if any(self.outlines.values()):
            self.tracked_s = frame.time_s
            for stage in self._stages:
                stage.observe(self.tracker.detector.scene, self.tracker.tracks)

    def _close(self, tracks: set[int]) -> Iterator[Walk | Skipped]:
        for track in sorted(tracks):
            finder = self._finders.pop(track)
            yield from self._staged(finder.close())
            for stage in self._stages:
                stage.forget(track)
            if finder.has_reported:
                self.people += 1

    def _staged(self, results: Iterable[Walk | Skipped]) -> Iterator[Walk | Skipped]:
        for result in results:
            if isinstance(result, Walk):
                for stage in self._stages:
                    result = stage.apply(result)
            yield result
