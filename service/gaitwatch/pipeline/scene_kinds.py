"""The kinds of scene that a pipeline can be given, each with the settings that suit it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf

from gaitwatch.gait.settings import WalkSettings
from gaitwatch.inputs import Input
from gaitwatch.pipeline.stages import ClothesColours, WalkStage
from gaitwatch.video.frame import Frame
from gaitwatch.vision.background import Background, median_planes
from gaitwatch.vision.mask_scene import MaskScene
from gaitwatch.vision.scene import FixedCameraScene, Scene
from gaitwatch.vision.segmenter import NetworkSegmenter, Segmenter
from gaitwatch.vision.settings import DetectorSettings, TrackerSettings
from gaitwatch.vision.window import ROWS


@dataclass(frozen=True)
class SceneKind:
    """All that differs between one kind of footage and another."""

    open: Callable[[Sequence[Frame]], Scene]  # from the first frame, or from samples of a clip's first seconds
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    walks: WalkSettings = field(default_factory=WalkSettings)
    stages: tuple[Callable[[], WalkStage], ...] = ()
    background_samples: int = 0  # frames of a clip that `open` wants
    # Segmenting is the main cost, and 12 frames a second tell as much as 25. Only entering and leaving need more.
    min_interval_s: float = 0.025
    steady_interval_s: float = 0.045


def fixed_camera(segmenter: Segmenter) -> SceneKind:
    def open_scene(samples: Sequence[Frame]) -> Scene:
        return FixedCameraScene(Background(median_planes(samples)), segmenter)

    # In the median of seven frames, someone who walks through is gone.
    return SceneKind(open_scene, stages=(ClothesColours,), background_samples=7)


FIXED_CAMERA = fixed_camera(NetworkSegmenter())

READY_MADE_MASKS = SceneKind(
    lambda samples: MaskScene(),
    # The scene cleans them itself, they have no unsure pixels, and some are cropped to the person.
    detector=DetectorSettings(drops_specks=False, max_unsure_rows=ROWS, accepts_tight_crops=True),
    # There is no background for a person to join.
    tracker=TrackerSettings(max_still_s=inf, max_never_moved_s=inf),
    walks=WalkSettings(
        # They may be centred on the walker, who then seems to go nowhere.
        min_speed=0,
        max_wavering=inf,
        running_speed=0,
        pause_s=inf,
        in_place=0,
        # They are rougher than the network's.
        partial_trunk=0,
    ),
    steady_interval_s=SceneKind.min_interval_s,  # they cost little
)

SCENE_KINDS = {Input.VIDEO: FIXED_CAMERA, Input.SILHOUETTES: READY_MADE_MASKS}
