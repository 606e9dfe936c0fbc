"""The one way from frames to walks, for clips and cameras alike."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from gaitwatch.gait import travel
from gaitwatch.gait.finder import WalkFinder
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.pipeline.scene_kinds import FIXED_CAMERA, SceneKind
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import MAX_FRAME_GAP_S
from gaitwatch.vision.priming import sampled_ahead
from gaitwatch.vision.silhouette import Silhouette
from gaitwatch.vision.tracker import Tracker
from gaitwatch.vision.zones import EVERYWHERE, Zones

# By then the background has taken in whatever was left behind. Shorter lulls cost more to gate than to decode.
IDLE_AFTER_S = 3.5
# A camera that has been still this long gets a background again. A walk in progress is given time to end.
SETTLED_AFTER_S, SETTLED_WITH_PEOPLE_AFTER_S = 2.0, 12.0


class Pipeline:
    """Takes frames one by one, tracks the people in them, and gives each walk as soon as it ends.

    With `provisional`, it also gives walks in progress. With `moved_s`, the camera counts as moving until then.
    """

    def __init__(
        self,
        kind: SceneKind = FIXED_CAMERA,
        *,
        zones: Zones = EVERYWHERE,
        provisional: bool = False,
        moved_s: float = -math.inf,
    ) -> None:
        self.outlines: dict[int, Silhouette | None] = {}  # of the latest frame, by track
        self.tracker: Tracker | None = None
        self.people = 0  # tracks that lasted
        self.tracked_s = -math.inf  # when anyone was last followed
        self.moved_s = moved_s  # when the camera was last seen to move
        self._usual_kind = self._kind = kind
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
        return bool(self._finders) or self._time_s - self.tracked_s <= IDLE_AFTER_S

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
        if elapsed_s < self._interval_s():
            return []
        self._time_s = frame.time_s
        results = []
        if self.tracker and self.tracker.detector.frame_size != frame.size:
            results += self.flush()
            self.forget_scene()
        elif self.tracker and elapsed_s > MAX_FRAME_GAP_S:
            results += self.flush()
        if (kind := self._fitting_kind()) is not self._kind:
            results += self.flush()
            self._change_to(kind)
        followed = self._track(frame)
        results += self._close(self._finders.keys() - followed)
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

    def _interval_s(self) -> float:
        steady = self.tracker is not None and self.tracker.is_steady
        usual_s = self._kind.steady_interval_s if steady else self._kind.min_interval_s
        return max(usual_s, self._kind.interval_per_track_s * len(self.outlines))

    def _fitting_kind(self) -> SceneKind:
        settled_after_s = SETTLED_WITH_PEOPLE_AFTER_S if self.outlines else SETTLED_AFTER_S
        if self._usual_kind.while_moving and self._time_s - self.moved_s < settled_after_s:
            return self._usual_kind.while_moving
        return self._usual_kind

    def _change_to(self, kind: SceneKind) -> None:
        self._kind = kind
        self._stages = [make_stage() for make_stage in kind.stages]
        self.forget_scene()
        if kind is self._usual_kind:
            self.moved_s = -math.inf

    def _track(self, frame: Frame) -> set[int]:
        """Gives the numbers of all live tracks. Someone who is crossing an ignored zone has one, and no outline."""
        if self.tracker is None:
            scene = self._kind.open(self._samples or [frame])
            self._samples = []
            detector = self._kind.make_detector(scene, frame.size, self._kind.detector, self._zones)
            self.tracker = Tracker(detector, self._numbers, self._kind.tracker)
        self.outlines = self.tracker.step(frame)
        scene = self.tracker.detector.scene
        if scene.camera_moves():
            self.moved_s = frame.time_s
        if not scene.camera_is_still():
            self.outlines = {track: each and replace(each, anchored=False) for track, each in self.outlines.items()}
        if any(self.outlines.values()):
            self.tracked_s = frame.time_s
            for stage in self._stages:
                stage.observe(scene, self.tracker.watched())
        return {track.number for track in self.tracker.tracks}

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
                if not travel.is_known(result.silhouettes):
                    self.moved_s = self._time_s  # as good as moving: a treadmill, or a blank wall that hides it
                for stage in self._stages:
                    result = stage.apply(result)
            yield result
