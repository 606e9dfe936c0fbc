"""What the pipeline reports: walks, and the stretches that gave none."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from gaitwatch.vision.silhouette import Silhouette


@dataclass(frozen=True)
class Cycle:
    silhouettes: Sequence[Silhouette]
    period_s: float
    sideways: bool
    quality: float


@dataclass(frozen=True)
class Walk:
    track: int
    cycles: Sequence[Cycle]
    frame_size: tuple[int, int]
    final: bool = True

    @property
    def silhouettes(self) -> list[Silhouette]:
        return [silhouette for cycle in self.cycles for silhouette in cycle.silhouettes]

    @property
    def start_s(self) -> float:
        return self.cycles[0].silhouettes[0].time_s

    @property
    def end_s(self) -> float:
        return self.cycles[-1].silhouettes[-1].time_s

    @property
    def cycle_s(self) -> float:
        return fmean(cycle.period_s for cycle in self.cycles)

    @property
    def quality(self) -> float:
        return fmean(cycle.quality for cycle in self.cycles)


class Reason(StrEnum):
    NOBODY = "nobody_walking"
    TOO_SHORT = "too_short"
    CUT = "cut_off"
    MERGED = "merged"
    TINY = "too_small"
    HIDDEN = "hidden"
    STANDING = "standing"
    RUNNING = "running"
    APERIODIC = "aperiodic"
    CHOPPY = "low_frame_rate"


ADVICE = {
    Reason.NOBODY: "Nobody was seen walking. Film a person who walks across the view of a fixed camera.",
    Reason.TOO_SHORT: "The walk was too short. Keep the whole body in view for at least three steps.",
    Reason.CUT: "The frame's edge cut off the body. Move the camera back until head and feet stay in view.",
    Reason.MERGED: "People overlapped in the picture. Film where they pass one at a time.",
    Reason.TINY: "The person was too small in the picture. Move closer, zoom in or raise the resolution.",
    Reason.HIDDEN: "The person was hidden or hard to make out. Clear the view, or add light.",
    Reason.STANDING: "The person stayed in one place. Film where people walk through.",
    Reason.RUNNING: "The person was running. Only walking can be recognised.",
    Reason.APERIODIC: "No regular steps were seen. Film steady walking from the side, with the legs in view.",
    Reason.CHOPPY: "There were too few frames for each step. Record at 10 frames a second or more.",
}


@dataclass(frozen=True)
class Skipped:
    start_s: float
    end_s: float
    reason: Reason
    track: int | None = None

    @property
    def advice(self) -> str:
        return ADVICE[self.reason]


def main_reason(skipped: Sequence[Skipped]) -> Reason:
    """Why a recording gave no walk: the reason of its longest stretch."""
    return max(skipped, key=lambda stretch: stretch.end_s - stretch.start_s).reason
