"""The answer for one walk, and what a threshold costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from gaitwatch.embedding.views import View


class Verdict(StrEnum):
    """What a decision comes to."""

    MATCH = "match"
    UNKNOWN = "unknown"
    INCONCLUSIVE = "inconclusive"


class Basis(StrEnum):
    """Whether enough of the site's own impostor scores lie beyond the threshold to have measured it."""

    MEASURED = "measured"
    EXTRAPOLATED = "extrapolated"


class Doubt(StrEnum):
    """Why a walk was not matched."""

    EMPTY_GALLERY = "nobody_enrolled"
    BELOW_THRESHOLD = "below_threshold"
    FAR_TOO_LOW = "far_not_supported"
    OTHER_VIEW = "view_not_enrolled"
    ODD_FOOTAGE = "unfamiliar_footage"
    NO_WALK = "no_walk"
    NAME_TAKEN = "subject_seen_elsewhere"


ADVICE = {
    Doubt.EMPTY_GALLERY: "Nobody is enrolled yet.",
    Doubt.BELOW_THRESHOLD: "No subject is alike enough at this false-accept rate.",
    Doubt.FAR_TOO_LOW: "The lowest supported false-accept rate is {lowest_far:g}. Ask for that, or add more people.",
    Doubt.OTHER_VIEW: "The walk was seen from an angle unlike the enrolled ones. Enrol walks from this angle.",
    Doubt.ODD_FOOTAGE: (
        "The outlines are unlike any that the thresholds hold for: squeezed, stretched, tilted or badly cut out. "
        "Correct the picture, or enrol five or more people from such footage."
    ),
    Doubt.NO_WALK: "No usable walk was found. `skipped` says why.",
    Doubt.NAME_TAKEN: "Another person in view at the same time matched this subject.",
}


class RankedCandidate(NamedTuple):
    """A subject, by key, with a walk's score against them."""

    subject: str
    score: float
    stranger_chance: float  # the lowest false-accept rate at which this score matches; 1 if none does


@dataclass(frozen=True)
class Decision:
    """The outcome for one walk or several. It is a match if there is no doubt."""

    doubt: Doubt | None
    far: float
    lowest_far: float
    threshold: float | None = None
    basis: Basis = Basis.EXTRAPOLATED
    candidates: Sequence[RankedCandidate] = ()  # the vote's winner, then the others by score
    walks: int = 1  # whose evidence was added up

    @property
    def verdict(self) -> Verdict:
        if self.doubt is None:
            return Verdict.MATCH
        return Verdict.UNKNOWN if self.doubt in (Doubt.EMPTY_GALLERY, Doubt.BELOW_THRESHOLD) else Verdict.INCONCLUSIVE

    @property
    def subject(self) -> str | None:
        return self.candidates[0].subject if self.doubt is None else None

    @property
    def score(self) -> float | None:
        return self.candidates[0].score if self.candidates else None

    @property
    def stranger_chance(self) -> float | None:
        return self.candidates[0].stranger_chance if self.candidates else None

    @property
    def advice(self) -> str | None:
        return self.doubt and ADVICE[self.doubt].format(lowest_far=self.lowest_far)

    def with_name_taken(self) -> Self:
        """This decision, after someone else in view has taken the name."""
        return replace(self, doubt=Doubt.NAME_TAKEN)


@dataclass(frozen=True)
class OperatingPoint:
    """One false-accept rate, its threshold, and the misses that it costs."""

    task: Literal["verify", "identify"]
    view: View
    far: float
    threshold: float
    basis: Basis
    misses: float | None  # None until a subject has two walks of this view
    walks: int  # behind `misses`
