"""Segments the frames of a walk again, with a finer network than tracking can afford for everyone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait.canvas import normalise
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.gait.walk import Cycle, Walk
from gaitwatch.vision.detection import measure
from gaitwatch.vision.inpainting import painted_out
from gaitwatch.vision.mosaic import Mosaic
from gaitwatch.vision.pose_scene import PoseScene
from gaitwatch.vision.sampling import resample
from gaitwatch.vision.scene import Scene, Segmentation
from gaitwatch.vision.segmenter import Segmenter
from gaitwatch.vision.settings import DetectorSettings
from gaitwatch.vision.silhouette import Silhouette
from gaitwatch.vision.track import Track
from gaitwatch.vision.window import Window

KEPT_S = WalkSettings.max_walk_s + WalkSettings.max_bridge_s + 1  # no walk reaches further back when it is reported
ROOM = 1.03  # around the tracked outline, for a pale head or shoes that it lacks
MAX_HEIGHT_CHANGE = 0.15  # more, and the two networks disagree about who is there
SETTINGS = DetectorSettings()


@dataclass
class KeptFrame:
    """A person's crop, until a walk needs it; from then on, only their refined outline."""

    window: Window
    crop: Image | None
    silhouette: Silhouette
    canvas: Image | None = None  # a walk in progress is reported again at each cycle


class OutlineRefinement:
    """A `WalkStage`. Which frames make a walk is decided before it, on the tracker's outlines."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._frames: dict[int, dict[float, KeptFrame]] = defaultdict(dict)  # by track, then by time

    def observe(self, scene: Scene, tracks: Sequence[Track]) -> None:
        for track in tracks:
            if track.detection is None or track.detection.silhouette.flaw:
                continue
            silhouette = track.detection.silhouette
            position = track.detection.position
            window = Window.around(position._replace(height=ROOM * position.height))
            frames = self._frames[track.number]
            frames[silhouette.time_s] = KeptFrame(window, scene.crop(window), silhouette)
            while (oldest_s := next(iter(frames))) < silhouette.time_s - KEPT_S:
                del frames[oldest_s]

    def apply(self, walk: Walk) -> Walk:
        return replace(walk, cycles=[self._refined(cycle, walk) for cycle in walk.cycles])

    def forget(self, track: int) -> None:
        self._frames.pop(track, None)

    def _refined(self, cycle: Cycle, walk: Walk) -> Cycle:
        silhouettes, canvases = zip(*(self._outline(each, walk) for each in cycle.silhouettes), strict=True)
        return replace(cycle, silhouettes=list(silhouettes), canvases=np.array(canvases))

    def _outline(self, rough: Silhouette, walk: Walk) -> tuple[Silhouette, Image]:
        """With its canvas."""
        frame = self._frames[walk.track].get(rough.time_s)
        if frame is None:
            return rough, normalise(rough.mask)
        if frame.crop is not None:
            (masks,) = self._segmenter.segment([self._with_background(frame.crop, frame.window, rough)])
            segmentation = Segmentation(frame.window, masks.person, masks.others, frame.crop[:3])
            found = measure(segmentation, rough.time_s, walk.frame_size, SETTINGS)
            if found and abs(found.silhouette.box.h / rough.box.h - 1) < MAX_HEIGHT_CHANGE:
                frame.silhouette = found.silhouette
            frame.crop = None
        if frame.canvas is None:
            frame.canvas = normalise(frame.silhouette.mask)
        return replace(rough, box=frame.silhouette.box, mask=frame.silhouette.mask), frame.canvas

    def _with_background(self, crop: Image, window: Window, rough: Silhouette) -> Image:
        return crop


class GuessedBackgroundRefinement(OutlineRefinement):
    """For a scene with no background: it is pieced together from other frames, or else guessed."""

    def __init__(self, segmenter: Segmenter) -> None:
        super().__init__(segmenter)
        self._mosaic = Mosaic(KEPT_S)

    def observe(self, scene: Scene, tracks: Sequence[Track]) -> None:
        super().observe(scene, tracks)
        if isinstance(scene, PoseScene):
            self._mosaic.add(scene, [track.detection.silhouette for track in tracks if track.detection])

    def _with_background(self, crop: Image, window: Window, rough: Silhouette) -> Image:
        scale = len(rough.mask) / rough.box.h
        frame_to_mask = np.array([[scale, 0, -scale * rough.box.x], [0, scale, -scale * rough.box.y]])
        person = resample(rough.mask, frame_to_mask @ window.to_frame(), window.size)
        background = self._mosaic.behind(window, rough.time_s, crop, person, guess=painted_out(crop, person))
        return np.concatenate([crop, background])
