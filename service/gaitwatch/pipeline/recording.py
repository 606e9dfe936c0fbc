"""Runs the pipeline over a whole recording."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.inputs import DEFAULT_FPS, Input
from gaitwatch.pipeline.choice import choose
from gaitwatch.pipeline.findings import FPS_IGNORED, Findings, Kept
from gaitwatch.pipeline.mending import Reading, read_mended
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.scene_kinds import SCENE_KINDS
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.decoder import RepeatKeepingDecoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.masks import holds_images, image_frames, mask_frames
from gaitwatch.vision.gate import GatedDecoder
from gaitwatch.vision.settings import MAX_PEOPLE
from gaitwatch.vision.silhouette import Silhouette

SHORTEST_CLIP_S = 1.2  # one cycle at an ordinary pace

FrameObserver = Callable[[Frame, dict[int, Silhouette | None]], None]


def find_walks(
    path: str | Path,
    kind: Input = Input.VIDEO,
    fps: float | None = None,
    observe: FrameObserver | None = None,
    *,
    aspect: float | None = None,
    speed: float | None = None,
    rotate: int | None = None,
) -> Findings[Walk]:
    """The walks in a clip, a zip of masks or a folder of images. `fps` is for images, which carry no time.

    `observe` is shown each frame that is decoded, and is shown them again from the start if the clip is corrected.
    """
    given = Corrections.of(aspect, speed, rotate)
    found = read_recording(Path(path), kind, fps, given, lambda walk: walk, observe)
    if observe and found.corrections != given:
        deque(scan_recording(Path(path), kind, fps, Reading(found.corrections), observe), maxlen=0)
    return found


def read_recording(
    path: Path,
    kind: Input,
    fps: float | None,
    given: Corrections,
    keep: Callable[[Walk], Kept],
    observe: FrameObserver | None = None,
) -> Findings[Kept]:
    """The one way in which whole recordings are read. `keep` reduces each walk as it ends."""

    def scan_once(reading: Reading[Kept]) -> Iterator[Walk | Skipped]:
        return scan_recording(path, kind, fps, reading, observe if reading.corrections == given else None)

    found = read_mended(scan_once, given, keep)
    if fps and not holds_images(path):
        found.notices.append(FPS_IGNORED)
    return found


def scan_recording(
    path: Path, kind: Input, fps: float | None, reading: Reading[Any], observe: FrameObserver | None = None
) -> Iterator[Walk | Skipped]:
    """With one set of corrections. Empty parts of a clip are left undecoded."""

    def frames_for(pipeline: Pipeline) -> Iterator[Frame]:
        return reading.noting(read_frames(path, kind, fps, reading.corrections, reading.note_cut, gated_by=pipeline))

    return scan_repeatable(frames_for, kind, observe)


def scan_repeatable(
    frames_for: Callable[[Pipeline], Iterator[Frame]], kind: Input, observe: FrameObserver | None = None
) -> Iterator[Walk | Skipped]:
    """In the way that suits the footage. `frames_for` reads it from the start, once for each way that is tried."""

    def analyse(pipeline: Pipeline, observe: FrameObserver | None = None) -> Iterator[Walk | Skipped]:
        return run(pipeline, frames_for(pipeline), observe)

    if kind != Input.VIDEO:
        return analyse(Pipeline(SCENE_KINDS[kind]), observe)
    choice = choose(analyse)
    return analyse(choice.make_pipeline(), observe) if observe else choice.results


def read_frames(
    path: Path,
    kind: Input,
    fps: float | None = None,
    corrections: Corrections = NO_CORRECTIONS,
    on_cut: Callable[[float], None] | None = None,
    gated_by: Pipeline | None = None,
) -> Iterator[Frame]:
    """Every frame; or, with `gated_by`, those that this pipeline needs."""
    if kind == Input.SILHOUETTES:
        return mask_frames(path, fps or DEFAULT_FPS, corrections=corrections, on_cut=on_cut)
    if holds_images(path):
        return image_frames(path, fps or DEFAULT_FPS, corrections=corrections)
    make_decoder = partial(GatedDecoder, activity=gated_by) if gated_by else RepeatKeepingDecoder
    return clip_frames(path, make_decoder, corrections=corrections, on_cut=on_cut)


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
        yield Skipped(0.0, end_s, _why_silent(end_s))
    yield from results


def _why_silent(end_s: float) -> Reason:
    if end_s == 0:
        return Reason.STILL_PICTURE
    return Reason.TOO_SHORT if end_s < SHORTEST_CLIP_S else Reason.NOBODY


def findings(results: Iterator[Walk | Skipped]) -> Findings[Walk]:
    ordered = sorted(results, key=lambda result: result.start_s)
    return Findings(
        [result for result in ordered if isinstance(result, Walk)],
        [result for result in ordered if isinstance(result, Skipped)],
    )
