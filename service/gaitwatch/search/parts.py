"""Cuts a recording into overlapping parts, so that it can be analysed on several cores and resumed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import av

from gaitwatch.errors import InputError
from gaitwatch.gait.settings import DEFAULT_WALK_SETTINGS
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.inputs import Input
from gaitwatch.pipeline.observation import Observation
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.recording import scan_repeatable
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import Timeline
from gaitwatch.vision.gate import GatedDecoder
from gaitwatch.vision.gate_settings import GateSettings
from gaitwatch.vision.priming import LOOK_AHEAD_S

PART_S = 240.0  # at most. It does not depend on the cores, so that every machine finds the same walks
OVERLAP_S = DEFAULT_WALK_SETTINGS.max_walk_s + LOOK_AHEAD_S  # so that one part or the other holds each walk whole
MAX_PARTS = 10_000  # four weeks: a header that states more is wrong
NOTABLE_DAMAGED_FRAMES = 10  # fewer are lost at the start of a sound part too
RECORDING_GATE = GateSettings(
    # Checks are most of the cost of an empty scene. Whoever enters, walks a cycle and leaves still meets two.
    key_check_every_s=5.0,
    check_every_s=0.8,
    max_blind_s=1.5,
    burst_every_s=math.inf,
)


@dataclass(frozen=True)
class Part:
    """A span of a recording. It is read for OVERLAP_S beyond its end."""

    start_s: float = 0.0
    end_s: float = math.inf


@dataclass(frozen=True)
class Problem:
    """Why a file, or a span of it, was not analysed. Without `end_s`, it lasts to the file's end."""

    code: str
    message: str
    start_s: float = 0.0
    end_s: float | None = None

    @classmethod
    def of(cls, error: Exception) -> "Problem":
        if isinstance(error, InputError):
            return cls(error.code, error.message)
        if isinstance(error, OSError):
            return cls("unreadable", f"It cannot be read: {error.strerror or error}.")
        return cls("analysis_failed", f"The analysis failed: {error!r}.")

    def within(self, part: Part) -> "Problem":
        return replace(self, start_s=part.start_s, end_s=part.end_s if part.end_s < math.inf else None)


@dataclass(frozen=True)
class Analysis:
    """What a part or a whole recording gave."""

    walks: list[Observation] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def split(duration_s: float | None) -> list[Part]:
    """Equal parts. The last is open-ended, since a header may understate the duration, or state none."""
    count = math.ceil((duration_s or 0) / PART_S)
    if not duration_s or not 1 < count <= MAX_PARTS:
        return [Part()]
    starts_s = [float(round(duration_s * index / count)) for index in range(count)]
    return [Part(*bounds) for bounds in pairwise([*starts_s, math.inf])]


def analyse(path: Path, part: Part) -> Analysis:
    """A fault of the video ends the part, and what was found until then is kept."""
    found = Analysis()
    reader = _PartReader(path, part)
    try:
        for result in scan_repeatable(reader.frames_for, Input.VIDEO):
            if isinstance(result, Walk):
                found.walks.append(replace(Observation.of(result), colours=result.colours))
            elif result.track is not None:  # an empty part is no news
                found.skipped.append(result)
    except InputError as error:
        analysed_s = max((walk.end_s for walk in found.walks), default=part.start_s)
        found.problems.append(Problem.of(error).within(replace(part, start_s=min(analysed_s, part.end_s))))
    found.problems.extend(reader.problems)
    return found


@dataclass
class _PartReader:
    path: Path
    part: Part
    problems: list[Problem] = field(default_factory=list)  # of the latest reading

    def frames_for(self, pipeline: Pipeline) -> Iterator[Frame]:
        """The part's frames that the gate lets through, noting what was lost."""
        self.problems.clear()
        decoders = []

        def kept_decoder(stream: av.VideoStream, timeline: Timeline) -> Decoder:
            decoders.append(GatedDecoder(stream, timeline, activity=pipeline, settings=RECORDING_GATE))
            return decoders[-1]

        end_s = self.part.end_s + OVERLAP_S
        yield from clip_frames(
            self.path,
            kept_decoder,
            start_s=self.part.start_s,
            end_s=end_s,
            max_duration_s=math.inf,
            on_cut=self._note_cut,
        )
        if (damaged := decoders[-1].damaged_frames) >= NOTABLE_DAMAGED_FRAMES:
            message = f"{damaged} frames in this span are damaged, and were left out."
            self.problems.append(Problem("damaged_frames", message).within(self.part))

    def _note_cut(self, time_s: float) -> None:
        self.problems.append(Problem("truncated_video", "The file is cut short here. Copy it again in full.", time_s))
