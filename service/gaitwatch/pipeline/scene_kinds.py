"""The kinds of scene that a pipeline can be given, each with the settings that suit it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf

from gaitwatch.gait.settings import WalkSettings
from gaitwatch.inputs import Input
from gaitwatch.pipeline.stages import ClothesColours, WalkStage
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import Background, median_planes
from gaitwatch.vision.detector import PersonDetector
from gaitwatch.vision.mask_scene import MaskScene
from gaitwatch.vision.pose_detector import PoseDetector
from gaitwatch.vision.pose_scene import PoseScene
from gaitwatch.vision.scene import FixedCameraScene, Scene
from gaitwatch.vision.segmenter import NetworkSegmenter, Segmenter
from gaitwatch.vision.settings import DetectorSettings, TrackerSettings
from gaitwatch.vision.window import ROWS


@dataclass(frozen=True)
class SceneKind:
    """All that differs between one kind of footage and another."""

    open: Callable[[Sequence[Frame]], Scene]  # from the first frame, or from samples of a clip's first seconds
    make_detector: Callable[..., PersonDetector] = PersonDetector
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    walks: WalkSettings = field(default_factory=WalkSettings)
    stages: tuple[Callable[[], WalkStage], ...] = ()
    background_samples: int = 0  # frames of a clip that `open` wants
    # Segmenting is the main cost, and 12 frames a second tell as much as 25. Only entering and leaving need more.
    min_interval_s: float = 0.025
    steady_interval_s: float = 0.045
    interval_per_track_s: float = 0.0  # slows the analysis in a crowd, which bounds its cost
    while_moving: "SceneKind | None" = None  # takes over for as long as the camera moves


NO_BACKGROUND = SceneKind(
    lambda samples: PoseScene(),
    PoseDetector,
    DetectorSettings(confidence_to_start=0.88, tracked_odds=1),  # its masks are surer, also of what is nobody
    # Each person costs ten times as much. Someone whom the camera follows stays in one place in the picture.
    TrackerSettings(max_tracks=6, max_still_s=inf, max_never_moved_s=inf),
    WalkSettings(may_be_followed=True),
    stages=(ClothesColours,),
    min_interval_s=0.06,
    steady_interval_s=0.06,
    interval_per_track_s=0.0195,  # about 50 runs of the pose network a second
)


def fixed_camera(segmenter: Segmenter) -> SceneKind:
    def open_scene(samples: Sequence[Frame]) -> Scene:
        return FixedCameraScene(Background(median_planes(samples)), segmenter)

    # In the median of seven frames, someone who walks through is gone.
    return SceneKind(open_scene, stages=(ClothesColours,), background_samples=7, while_moving=NO_BACKGROUND)


FIXED_CAMERA = fixed_camera(NetworkSegmenter())

READY_MADE_MASKS = SceneKind(
    lambda samples: MaskScene(),
    # The scene cleans them itself, they have no unsure pixels, and some are cropped to the person.
    detector=DetectorSettings(drops_specks=False, max_unsure_rows=ROWS, accepts_tight_crops=True),
    # There is no background for a person to join.
    tracker=TrackerSettings(max_still_s=inf, max_never_moved_s=inf),
    # They are rougher than the network's, and may be centred on the walker, who then seems to go nowhere.
    walks=WalkSettings(partial_trunk=0).without_travel(),
    steady_interval_s=SceneKind.min_interval_s,  # they cost little
)

SCENE_KINDS = {Input.VIDEO: FIXED_CAMERA, Input.SILHOUETTES: READY_MADE_MASKS}
