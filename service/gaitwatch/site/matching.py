"""Decides on the walks of uploaded clips."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaitwatch.errors import InputError
from gaitwatch.pipeline.observation import Observation
from gaitwatch.recognition.decision import Decision
from gaitwatch.recognition.evidence import DecisionRule, TrackedWalk
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import Scored
from gaitwatch.recognition.walk_matcher import WalkMatcher
from gaitwatch.site.clips import Clip
from gaitwatch.site.sources import Sources

MAX_COMBINED_WALKS = 100


@dataclass(frozen=True)
class Matched:
    """The decisions on one request's clips."""

    decisions: list[Decision]  # for each walk of each clip
    combined: Decision | None

    @property
    def subjects(self) -> list[str]:
        """Everyone who was named."""
        return list(dict.fromkeys(each.subject for each in (*self.decisions, self.combined) if each and each.subject))


@dataclass(frozen=True)
class ClipMatcher:
    """Matches one request's clips against one recogniser."""

    recogniser: Recogniser
    sources: Sources
    source: str | None = None
    same_person: bool = False

    def identify(self, clips: Sequence[Clip], far: float, top: int) -> Matched:
        def rule(walks: Sequence[Scored]) -> Decision:
            return self.recogniser.identify(walks, far, top)

        return self._match(clips, rule, rule)

    def verify(self, clips: Sequence[Clip], key: str, far: float) -> Matched:
        """The walks share the FAR, so that sending more of them buys no extra chances."""
        tries = sum(len(clip.observed.walks) for clip in clips)
        return self._match(
            clips,
            lambda walks: self.recogniser.verify(walks, key, far, tries),
            lambda walks: self.recogniser.verify(walks, key, far),
        )

    def _match(self, clips: Sequence[Clip], each_rule: DecisionRule, combined_rule: DecisionRule) -> Matched:
        if self.same_person:
            _check_one_person(clips)
        source_stats = self.sources.statistics(self.source)
        decisions: list[Decision] = []
        to_combine: list[Scored] = []
        for clip in clips:
            matcher = WalkMatcher(self.recogniser, self.source, source_stats, self.sources.learn)
            of_clip: list[Decision] = []
            for walk in clip.observed.walks:
                tracked = TrackedWalk(walk.signature, walk.track, walk.start_s, walk.end_s)
                scored, (decision,) = matcher.match(tracked, each_rule)
                of_clip.append(decision)
                if self.same_person:
                    to_combine.append(scored)
            decisions += _one_name_each(clip.observed.walks, of_clip)
        return Matched(decisions, combined_rule(to_combine) if self.same_person else None)


def _check_one_person(clips: Sequence[Clip]) -> None:
    if sum(len(clip.observed.walks) for clip in clips) > MAX_COMBINED_WALKS:
        raise InputError("too_many_walks", f"`same_person` adds up at most {MAX_COMBINED_WALKS} walks.")
    for clip in clips:
        if walk := clip.first_walk_beside(clip.observed.walks):
            message = f"{clip.name}: two people walk at once, at {walk.start_s:.1f} s. Leave `same_person` out."
            raise InputError("several_people", message)


def _one_name_each(walks: Sequence[Observation], decisions: list[Decision]) -> list[Decision]:
    holders: dict[str, list[Observation]] = {}
    for index in sorted(range(len(walks)), key=lambda index: -(decisions[index].score or 0)):
        if subject := decisions[index].subject:
            if any(walks[index].seconds_beside(holder) for holder in holders.setdefault(subject, [])):
                decisions[index] = decisions[index].with_name_taken()
            else:
                holders[subject].append(walks[index])
    return decisions
