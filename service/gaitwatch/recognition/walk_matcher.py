"""The one way from a walk to a decision, for uploads, cameras and evaluations alike."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gaitwatch.recognition.decision import Decision
from gaitwatch.recognition.evidence import DecisionRule, RecentWalks, TrackedWalk
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import Scored
from gaitwatch.recognition.source_statistics import SourceStatistics


@dataclass(frozen=True)
class WalkMatcher:
    """Matches the walks of one clip or camera, in order."""

    recogniser: Recogniser
    source: str | None
    source_stats: SourceStatistics | None  # from before these walks, so that nobody is normalised by their own
    learn: Callable[[Scored], None]  # gets each walk that should update its source
    recent: RecentWalks = field(default_factory=RecentWalks)

    def match(self, walk: TrackedWalk, *rules: DecisionRule, final: bool = True) -> tuple[Scored, list[Decision]]:
        """Scores the walk and decides by each rule. A final walk is then remembered, and learned from."""
        scored = self.recogniser.score(walk.signature, self.source, self.source_stats)
        decisions = [self.recent.decide(walk, scored, self.recogniser, self.source_stats, rule) for rule in rules]
        if final:
            self.recent.add(walk)
            if scored.updates_source:
                self.learn(scored)
        return scored, decisions
