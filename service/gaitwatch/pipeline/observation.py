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
from gaitwatch.pipeline.preview import preview
from gaitwatch.pipeline.recording import scan_recording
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


@dataclass(frozen=True)
class Observed:
    """All that one recording gave, in order of time."""

    walks: list[Observation]
    skipped: list[Skipped]


def observe_recording(path: Path, kind: Input, fps: float, keep_outlines: bool) -> Observed:
    """Reduces each walk as it ends, so that memory does not grow with the clip."""
    observed = Observed([], [])
    for result in scan_recording(path, kind, fps):
        if isinstance(result, Walk):
            observed.walks.append(Observation.of(result, keep_outlines))
        else:
            observed.skipped.append(result)
    observed.walks.sort(key=lambda walk: walk.start_s)
    observed.skipped.sort(key=lambda skipped: skipped.start_s)
    return observed
