"""What a worker sends back about a walk: plain values, small enough for any transport."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from gaitwatch.embedding.signature import Signature
from gaitwatch.gait import archive
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.inputs import Input
from gaitwatch.pipeline.findings import Findings
from gaitwatch.pipeline.preview import preview
from gaitwatch.pipeline.recording import read_recording
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.vision.box import Box

FEW_BOXES = 5


@dataclass(frozen=True)
class Outlines:
    """What enrolment keeps. `digest` is the same whenever the same footage is sent."""

    archive: bytes
    digest: bytes


@dataclass(frozen=True)
class Observation:
    """A walk reduced to its signature and a few facts."""

    track: int
    start_s: float
    end_s: float
    boxes: list[tuple[float, Box]]
    cycle_s: float
    quality: float
    signature: Signature
    final: bool = True
    outlines: Outlines | None = None
    preview: bytes = b""  # of final walks
    colours: tuple[float, ...] = ()  # with the outlines, and never stored with an enrolment

    @classmethod
    def of(cls, walk: Walk, keep_outlines: bool = False) -> Self:
        silhouettes = walk.silhouettes
        outlines = None
        if keep_outlines:
            digest = hashlib.sha256(b"".join(silhouette.mask.tobytes() for silhouette in silhouettes)).digest()
            outlines = Outlines(archive.pack(walk), digest)
        picks = np.linspace(0, len(silhouettes) - 1, FEW_BOXES)
        boxes = [(silhouettes[round(pick)].time_s, silhouettes[round(pick)].box) for pick in picks]
        return cls(
            track=walk.track,
            start_s=walk.start_s,
            end_s=walk.end_s,
            boxes=boxes,
            cycle_s=walk.cycle_s,
            quality=walk.quality,
            signature=Signature.of(walk),
            final=walk.final,
            outlines=outlines,
            preview=preview(walk) if walk.final else b"",
            colours=walk.colours if keep_outlines else (),
        )

    def seconds_beside(self, other: "Observation | Skipped") -> float:
        """How long another track was in view at the same time, which makes it another person."""
        shared_s = min(self.end_s, other.end_s) - max(self.start_s, other.start_s)
        return max(shared_s, 0.0) if self.track != other.track else 0.0


Observed = Findings[Observation]


def observe_recording(
    path: Path, kind: Input, fps: float | None, keep_outlines: bool, corrections: Corrections = NO_CORRECTIONS
) -> Observed:
    """Reduces each walk as it ends, so that memory does not grow with the clip."""
    return read_recording(path, kind, fps, corrections, lambda walk: Observation.of(walk, keep_outlines))
