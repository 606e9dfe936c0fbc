"""Cuts a recording into overlapping parts, so that it can be analysed on several cores and resumed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Self

import av

from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import ADVICE
from gaitwatch.gait.settings import DEFAULT_WALK_SETTINGS
from gaitwatch.gait.walk import Skipped, Walk
from gaitwatch.inputs import Input
from gaitwatch.pipeline.mending import Reading, read_mended
from gaitwatch.pipeline.observation import Observation
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.pipeline.recording import scan_repeatable
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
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
class FoundWalk(Observation):
    """A walk at the file's own times. Its boxes are in the picture as `corrections` give it."""

    corrections: Corrections = NO_CORRECTIONS

    @classmethod
    def in_file_time(cls, walk: Observation, corrections: Corrections) -> Self:
        speed = corrections.speed
        boxes = [(time_s / speed, box) for time_s, box in walk.boxes]
        retimed = replace(walk, start_s=walk.start_s / speed, end_s=walk.end_s / speed, boxes=boxes)
        return cls(**vars(retimed), corrections=corrections)


@dataclass(frozen=True)
class Analysis:
    """What a part or a whole recording gave."""

    walks: list[FoundWalk] = field(default_factory=list)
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
    """Faulty footage is put right as a clip's is. Times are always the file's own."""
    reader = _PartReader(path, part)
    found = read_mended(reader.scan, NO_CORRECTIONS, lambda walk: replace(Observation.of(walk), colours=walk.colours))
    speed = found.corrections.speed
    walks = [FoundWalk.in_file_time(walk, found.corrections) for walk in found.walks]
    is_news = (each for each in found.skipped if each.track is not None or each.fault)  # an empty part is none
    skipped = [
        replace(each, start_s=max(each.start_s / speed, part.start_s), end_s=each.end_s / speed) for each in is_news
    ]
    faults = dict.fromkeys(each.reason for each in skipped if each.fault)
    unmended = [Problem(fault, f"{ADVICE[fault]} Correct the file, and search again.").within(part) for fault in faults]
    return Analysis(walks, skipped, reader.problems[found.corrections] + unmended)


@dataclass
class _PartReader:
    path: Path
    part: Part
    problems: dict[Corrections, list[Problem]] = field(default_factory=dict)  # of the latest reading with each

    def scan(self, reading: Reading[Observation]) -> Iterator[Walk | Skipped]:
        """A fault of the video ends the part, and what was found until then is kept."""
        corrections = reading.corrections
        analysed_s = self.part.start_s

        def frames_for(pipeline: Pipeline) -> Iterator[Frame]:
            return reading.noting(self._frames(pipeline, corrections))

        try:
            for result in scan_repeatable(frames_for, Input.VIDEO):
                if isinstance(result, Walk):
                    analysed_s = max(analysed_s, result.end_s / corrections.speed)
                yield result
        except InputError as error:
            rest = replace(self.part, start_s=min(analysed_s, self.part.end_s))
            self.problems[corrections].insert(0, Problem.of(error).within(rest))

    def _frames(self, pipeline: Pipeline, corrections: Corrections) -> Iterator[Frame]:
        """The part's frames that the gate lets through, noting what was lost."""
        problems = self.problems[corrections] = []
        decoders = []

        def kept_decoder(stream: av.VideoStream, timeline: Timeline) -> Decoder:
            decoders.append(GatedDecoder(stream, timeline, activity=pipeline, settings=RECORDING_GATE))
            return decoders[-1]

        def note_cut(time_s: float) -> None:
            message = "The file is cut short here. Copy it again in full."
            problems.append(Problem("truncated_video", message, time_s / corrections.speed))

        yield from clip_frames(
            self.path,
            kept_decoder,
            corrections=corrections,
            start_s=self.part.start_s * corrections.speed,
            end_s=(self.part.end_s + OVERLAP_S) * corrections.speed,
            max_duration_s=math.inf,
            on_cut=note_cut,
        )
        if (damaged := decoders[-1].damaged_frames) >= NOTABLE_DAMAGED_FRAMES:
            message = f"{damaged} frames in this span are damaged, and were left out."
            problems.append(Problem("damaged_frames", message).within(self.part))
