"""Adds up the evidence of one person's walks past one camera."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gaitwatch.embedding.signature import Signature
from gaitwatch.recognition.decision import Decision, Doubt
from gaitwatch.recognition.occasions import LabelledWalk, cosine, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import Scored
from gaitwatch.recognition.source_statistics import SourceStatistics

MEMORY_S = 60.0
MAX_EARLIER_WALKS = 3  # more add little, and each is scored again
MAX_REMEMBERED_WALKS = 12
SAME_PERSON_SCORE = 4.0  # a stranger reaches it less than once in 2,000 comparisons
WORTH_SCORING_COSINE = 0.55  # spares a busy camera most comparisons; few walks below it reach that score
SUGGESTING_SCORE = 1.3  # one stranger in ten reaches it
SURE_SCORE = 6.0  # so few strangers reach it that a second chance adds nothing to the false-accept rate
SAME_CLOCK_S = 1.0

DecisionRule = Callable[[Sequence[Scored]], Decision]


@dataclass(frozen=True)
class TrackedWalk:
    """A signature, with the track and times that link it to earlier walks."""

    signature: Signature
    track: int
    start_s: float
    end_s: float
    clock_s: float = 0.0  # when the tracker's time began. Numbers start again with it


class RecentWalks:
    """One camera's last minute, in memory only."""

    def __init__(self) -> None:
        self._walks: list[TrackedWalk] = []

    def add(self, walk: TrackedWalk) -> None:
        self._walks = [*self._walks[1 - MAX_REMEMBERED_WALKS :], walk]

    def forget_before(self, time_s: float) -> None:
        self._walks = [walk for walk in self._walks if walk.end_s >= time_s]

    def decide(
        self,
        walk: TrackedWalk,
        scored: Scored,
        recogniser: Recogniser,
        source_stats: SourceStatistics | None,
        rule: DecisionRule,
    ) -> Decision:
        """The sum counts only for the subject whom this walk suggests by itself, so a wrong link lends no name."""
        alone = rule([scored])
        suggests = alone.doubt in (None, Doubt.BELOW_THRESHOLD) and alone.candidates[0].score >= SUGGESTING_SCORE
        if not suggests or not (own := self._own(walk, scored, recogniser)):
            return alone
        together = rule([*(recogniser.score(each, scored.source, source_stats) for each in own), scored])
        if alone.subject and not together.subject and alone.candidates[0].score >= SURE_SCORE:
            return alone  # an earlier walk was someone else's
        return together if together.candidates[0].subject == alone.candidates[0].subject else alone

    def _own(self, walk: TrackedWalk, scored: Scored, recogniser: Recogniser) -> list[Signature]:
        """The earlier walks of this track, and those of others that are almost surely the same person's."""
        earlier = (each for each in reversed(self._walks) if 0 <= walk.start_s - each.end_s <= MEMORY_S)
        found = []
        for each in earlier:
            same_track = each.track == walk.track and abs(each.clock_s - walk.clock_s) < SAME_CLOCK_S
            if same_track or (_look_alike(each, walk) and _is_return(each.signature, scored, recogniser)):
                found.append(each.signature)
            if len(found) == MAX_EARLIER_WALKS:
                break
        return found


def _look_alike(one: TrackedWalk, other: TrackedWalk) -> bool:
    return cosine(one.signature.features.sum(axis=0), other.signature.features.sum(axis=0)) >= WORTH_SCORING_COSINE


def _is_return(earlier: Signature, walk: Scored, recogniser: Recogniser) -> bool:
    if not walk.familiar:
        return False
    theirs = occasions([LabelledWalk(earlier, walk.source)], recogniser.scorer.statistics)
    score = recogniser.scorer.likeness(walk.sample, walk.source, theirs)
    return score is not None and score >= SAME_PERSON_SCORE
