"""Runs the pipeline over a whole recording."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.inputs import DEFAULT_FPS, Input
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.scene_kinds import SCENE_KINDS
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.frame import Frame
from gaitwatch.video.masks import holds_images, image_frames, mask_frames
from gaitwatch.vision.gate import GatedDecoder
from gaitwatch.vision.gate_settings import DEFAULT_GATE_SETTINGS, GateSettings
from gaitwatch.vision.settings import MAX_PEOPLE
from gaitwatch.vision.silhouette import Silhouette

SHORTEST_CLIP_S = 1.2  # one cycle at an ordinary pace

FrameObserver = Callable[[Frame, dict[int, Silhouette | None]], None]


@dataclass(frozen=True)
class Findings:
    """A recording's walks, and the spans that gave none, in order of time."""

    walks: list[Walk]
    skipped: list[Skipped]


def find_walks(
    path: str | Path, kind: Input = Input.VIDEO, fps: float = DEFAULT_FPS, observe: FrameObserver | None = None
) -> Findings:
    """The walks in a clip, a zip of masks or a folder of images. `fps` is for images, which carry no time."""
    return findings(scan_recording(Path(path), kind, fps, observe))


def scan_recording(
    path: Path,
    kind: Input,
    fps: float,
    observe: FrameObserver | None = None,
    *,
    read: Callable[..., Iterator[Frame]] = clip_frames,
    gate: GateSettings = DEFAULT_GATE_SETTINGS,
) -> Iterator[Walk | Skipped]:
    """Leaves the empty parts of a clip undecoded, unless someone is to observe every frame.

    `read` stands in for `clip_frames` on a gated clip, to read only a part of it.
    """
    if observe or kind != Input.VIDEO or holds_images(path):
        return scan(read_frames(path, kind, fps), kind, observe)
    pipeline = Pipeline(SCENE_KINDS[kind])
    return run(pipeline, read(path, partial(GatedDecoder, activity=pipeline, settings=gate)))


def read_frames(path: Path, kind: Input, fps: float = DEFAULT_FPS) -> Iterator[Frame]:
    if kind == Input.SILHOUETTES:
        return mask_frames(path, fps)
    return image_frames(path, fps) if holds_images(path) else clip_frames(path)


def scan(frames: Iterator[Frame], kind: Input, observe: FrameObserver | None = None) -> Iterator[Walk | Skipped]:
    """Runs the usual pipeline for this kind of input."""
    return run(Pipeline(SCENE_KINDS[kind]), frames, observe)


def run(pipeline: Pipeline, frames: Iterator[Frame], observe: FrameObserver | None = None) -> Iterator[Walk | Skipped]:
    """Yields each result as soon as it is known, and at least one."""
    end_s = 0.0
    silent = True
    for frame in pipeline.look_ahead(frames):
        results = pipeline.feed(frame)
        end_s = frame.time_s
        if len(pipeline.outlines) > MAX_PEOPLE:
            message = f"More than {MAX_PEOPLE} people are in view at {end_s:.1f} s. Crop or cut the clip."
            raise InputError("too_many_people", message)
        if observe:
            observe(frame, pipeline.outlines_in(frame))
        silent = silent and not results
        yield from results
    results = pipeline.flush()
    if silent and not results:
        yield Skipped(0.0, end_s, Reason.TOO_SHORT if end_s < SHORTEST_CLIP_S else Reason.NOBODY)
    yield from results


def findings(results: Iterator[Walk | Skipped]) -> Findings:
    ordered = sorted(results, key=lambda result: result.start_s)
    return Findings(
        [result for result in ordered if isinstance(result, Walk)],
        [result for result in ordered if isinstance(result, Skipped)],
    )
