"""Finds the recordings in `DIR/<subject>/`, and describes each once for all methods."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.errors import InputError
from gaitwatch.evaluation.matchers import Span
from gaitwatch.evaluation.methods import Descriptor
from gaitwatch.gait.energy import energy_images, finished_energy_image
from gaitwatch.gait.walk import Walk, main_cause
from gaitwatch.inputs import Input, RecordingKind, SegmenterName
from gaitwatch.pipeline.recording import find_walks, findings, read_frames, scan
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.video.collection import Recording
from gaitwatch.video.masks import read_image
from gaitwatch.vision.subtraction import elda_masks, kfda_masks

PAPER_SEGMENTERS = {SegmenterName.ELDA: elda_masks, SegmenterName.KFDA: kfda_masks}


@dataclass(frozen=True)
class ReadOptions:
    """How to read recordings."""

    recording_kind: RecordingKind = RecordingKind.VIDEO
    segmenter: SegmenterName = SegmenterName.DEFAULT
    fps: float | None = None


@dataclass(frozen=True)
class RecordingFeatures:
    """One recording's features: for each descriptor, one array per walk. None if `failure` says why."""

    walks: dict[Descriptor, list[Floats]] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)  # of each walk
    energy_image: Floats | None = None
    failure: str | None = None


def describe(recording: Recording, options: ReadOptions, descriptors: Iterable[Descriptor]) -> RecordingFeatures:
    use_one_core()
    try:
        if options.recording_kind is RecordingKind.ENERGY:
            image = finished_energy_image(
                np.asarray(read_image(recording.path.read_bytes(), recording.name).convert("L"))
            )
            return RecordingFeatures(
                {each: [each.of_energy(image)] for each in descriptors if each.of_energy}, [Span()], image
            )
        walks = _walks(recording.path, options)
    except InputError as error:
        return RecordingFeatures(failure=error.code)
    features = {each: [each.of_walk(walk) for walk in walks] for each in descriptors}
    spans = [Span(walk.track, walk.start_s, walk.end_s) for walk in walks]
    return RecordingFeatures(features, spans, energy_images(walks[0]).mean(axis=0))


def _walks(path: Path, options: ReadOptions) -> list[Walk]:
    """The subject's walks, in order. Of two at once, the longer is taken to be theirs."""
    kind = Input(options.recording_kind)
    if kind is Input.VIDEO and options.segmenter in PAPER_SEGMENTERS:
        masks = PAPER_SEGMENTERS[options.segmenter](read_frames(path, kind, options.fps))
        found = findings(scan(masks, Input.SILHOUETTES))
    else:
        found = find_walks(path, kind, options.fps)
    if not found.walks:
        cause = main_cause(found.skipped)
        raise InputError(cause.reason, cause.advice)
    kept: list[Walk] = []
    for walk in sorted(found.walks, key=lambda walk: walk.start_s - walk.end_s):
        if all(walk.end_s < other.start_s or other.end_s < walk.start_s for other in kept):
            kept.append(walk)
    return sorted(kept, key=lambda walk: walk.start_s)
