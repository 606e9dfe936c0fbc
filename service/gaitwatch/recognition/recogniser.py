"""From walks to a decision. A recogniser never changes, so it can be swapped while in use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitwatch.arrays import Flags
from gaitwatch.embedding.population import Statistics, population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.recognition.calibration import MEASURED_EXCEEDANCES, in_any, lowest_far
from gaitwatch.recognition.decision import Basis, Decision, Doubt, RankedCandidate
from gaitwatch.recognition.occasions import Occasion, Sample
from gaitwatch.recognition.scoring import People, Scored, Scorer
from gaitwatch.recognition.source_statistics import SourceStatistics
from gaitwatch.recognition.space import unit
from gaitwatch.recognition.vote import ProjectionName, Vote

# A live walk is scored after each cycle too. Those tries share what its final decision leaves of the FAR.
FINAL_SHARE = 0.9
PROVISIONAL_SHARE = 0.1 / 15
FINALISTS = 6
CLOSE_SCORES = 0.5  # those within this of the best score go to the vote
DIGITS = 4


@dataclass(frozen=True, eq=False)
class Recogniser:
    """A gallery's scorer and vote, and the thresholds that turn scores into decisions."""

    subjects: People
    others: People  # who are never named, and only inform the thresholds
    scorer: Scorer
    vote: Vote | None

    @classmethod
    def fit(
        cls,
        subjects: People,
        others: People | None = None,
        projection: ProjectionName = "elda",
        statistics: Statistics | None = None,
    ) -> Self:
        scorer = Scorer.fit(subjects, others or {}, statistics or population_model().statistics)
        return cls(subjects, others or {}, scorer, Vote.fit(subjects, scorer.centres, scorer.space, projection))

    @classmethod
    def unfitted(cls, subjects: People, others: People) -> Self:
        """By scores alone."""
        return cls(subjects, others, Scorer.unfitted(subjects, others, population_model().statistics), None)

    @property
    def people(self) -> int:
        return len(self.subjects) + len(self.others)

    @property
    def lowest_far(self) -> float:
        return lowest_far(self.people)

    def with_person(self, key: str, occasions: Sequence[Occasion], enrolled: bool = True) -> Self:
        """Counts them at once, under the projection and calibration of the last fit."""
        scorer = self.scorer.with_person(key, occasions, enrolled)
        if not enrolled:
            return replace(self, others={**self.others, key: occasions}, scorer=scorer)
        subjects = {**self.subjects, key: occasions}
        return replace(self, subjects=subjects, scorer=scorer, vote=self.vote and self.vote.changed(key, subjects))

    def without(self, key: str) -> Self:
        subjects = dict(self.subjects)
        others = dict(self.others)
        subjects.pop(key, None)
        others.pop(key, None)
        return type(self)(subjects, others, self.scorer.without(key), self.vote and self.vote.changed(key, subjects))

    def score(self, walk: Signature, source: str | None = None, source_stats: SourceStatistics | None = None) -> Scored:
        """The result holds for this recogniser alone."""
        return self.scorer.score(Sample.of(walk, self.scorer.statistics), source, source_stats)

    def identify(self, walks: Sequence[Scored], far: float, top: int, provisional: bool = False) -> Decision:
        """`walks` are one person's, and `far` is the chance that a stranger's match anyone."""
        share = PROVISIONAL_SHARE if provisional else FINAL_SHARE
        return self.decide(walks, self.scorer.templates.enrolled, far, share, top)

    def verify(self, walks: Sequence[Scored], key: str, far: float, tries: int = 1) -> Decision:
        """`far` is the chance that any of a stranger's `tries` such calls is accepted as this subject."""
        return self.decide(walks, self.scorer.templates.of_person(key), far, 1 / tries, top=1)

    def decide(self, walks: Sequence[Scored], among: Flags, far: float, share: float, top: int) -> Decision:
        """Each person `among` the templates gets an equal part of this `share` of the FAR."""
        if not walks:
            return Decision(Doubt.NO_WALK, far, self.lowest_far, walks=0)
        if not among.any():
            return Decision(Doubt.EMPTY_GALLERY, far, self.lowest_far)
        familiar = [walk for walk in walks if walk.familiar]
        walks = familiar or walks
        comparable = among & np.any([walk.comparable for walk in walks], axis=0)
        ranked, people = self._rank(walks, comparable if comparable.any() else among, top)
        chance = float(in_any(far * share, 1 / people))
        threshold = round(float(self.scorer.tail.threshold(chance)), DIGITS)
        evidence = walks[-1].evidence[walks[-1].relations[among]].min()
        basis = Basis.MEASURED if chance * evidence >= MEASURED_EXCEEDANCES else Basis.EXTRAPOLATED

        is_calibrated = familiar and comparable.any()
        chances = in_any(self.scorer.tail.chance(np.array(list(ranked.values()))), people) / share
        chances = chances.clip(self.lowest_far, 1) if is_calibrated else np.ones(len(ranked))
        candidates = [
            RankedCandidate(*each, float(f"{chance:.{DIGITS}g}"))
            for each, chance in zip(ranked.items(), chances, strict=True)
        ]
        doubt = None
        if far < self.lowest_far:
            doubt = Doubt.FAR_TOO_LOW
        elif not familiar:
            doubt = Doubt.ODD_FOOTAGE
        elif not comparable.any():
            doubt = Doubt.OTHER_VIEW
        elif candidates[0].score < threshold:
            doubt = Doubt.BELOW_THRESHOLD
        return Decision(doubt, far, self.lowest_far, threshold, basis, candidates, len(walks))

    def _rank(self, walks: Sequence[Scored], among: Flags, top: int) -> tuple[dict[str, float], int]:
        """The vote's winner and then the others by score; and how many people stood."""
        rows, scores = self.scorer.best_of_each(walks, among)
        order = np.argsort(-scores, kind="stable")[: max(top, FINALISTS)]
        ranked = dict(zip(self.scorer.templates.owners[rows[order]], scores[order].round(DIGITS).tolist(), strict=True))
        winner, best = next(iter(ranked.items()))
        finalists = [key for key, score in ranked.items() if score >= best - CLOSE_SCORES][:FINALISTS]
        if self.vote and all(key in self.subjects for key in finalists):
            winner = self.vote.winner(unit(np.sum([walk.point for walk in walks], axis=0)), finalists)
        keys = [winner, *(key for key in ranked if key != winner)]
        return {key: ranked[key] for key in keys[:top]}, len(rows)
