"""What a recording gave, and what its sender should know of how it was read."""

from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar

from gaitwatch.gait.reasons import Fault, NoticeCode
from gaitwatch.gait.walk import Skipped
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections

Kept = TypeVar("Kept")  # a walk, or what it was reduced to


@dataclass(frozen=True)
class Notice:
    """Something about a whole recording. `options` are those that were applied, or that are advised."""

    code: NoticeCode
    advice: str
    options: dict[str, float] = field(default_factory=dict)

    @classmethod
    def corrected(cls, options: dict[str, float]) -> Self:
        named = " and ".join(f"{name}={value:g}" for name, value in options.items())
        return cls(NoticeCode.CORRECTED, f"The people in it showed a fault, so it was read with {named}.", options)

    @classmethod
    def suspected(cls, fault: Fault) -> Self:
        return cls(NoticeCode.WRONG_ASPECT, fault.advice, fault.options)

    @classmethod
    def cut_short(cls, end_s: float) -> Self:
        return cls(NoticeCode.CUT_SHORT, f"The file is cut short. Its first {end_s:.1f} s were used.")


FPS_IGNORED = Notice(
    NoticeCode.FPS_IGNORED, "`fps` is for images, and a video has its own times. If they are wrong, set `speed`."
)


@dataclass(frozen=True)
class Findings(Generic[Kept]):
    """A recording's walks, and the spans that gave none, in order of time. Times and boxes are after `corrections`."""

    walks: list[Kept]
    skipped: list[Skipped]
    notices: list[Notice] = field(default_factory=list)
    corrections: Corrections = NO_CORRECTIONS
