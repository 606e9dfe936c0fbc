"""From a walk's signature to a decision. A recogniser never changes, so it can be swapped while in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitwatch.arrays import Flags
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.views import View
from gaitwatch.recognition.calibration import Calibration
from gaitwatch.recognition.decision import Decision, Doubt
from gaitwatch.recognition.templates import Templates, walk_vector
from gaitwatch.recognition.vote import ProjectionName, Vote

MIN_VOTING_SUBJECTS = 3
SHORTLIST = 64
# A live walk is scored after each cycle too. Those tries share what its final decision leaves of the FAR.
FINAL_SHARE, PROVISIONAL_SHARE = 0.9, 0.1 / 15
CLASH_CHANCE = 0.3  # a walk that is no more like its subject than this share of strangers are
DIGITS = 4

Subjects = Mapping[str, Sequence[Signature]]


@dataclass(frozen=True)
class Recogniser:
    subjects: Subjects
    templates: Templates
    vote: Vote | None
    calibration: Calibration

    @classmethod
    def fit(
        cls, subjects: Subjects, others: Sequence[Sequence[Signature]], projection: ProjectionName = "elda"
    ) -> Self:
        """`others` are people who are not enrolled, and only inform the thresholds."""
        vote = Vote.fit(subjects, projection) if len(subjects) >= MIN_VOTING_SUBJECTS else None
        crowd = Templates.of({f"crowd {number}": walks for number, walks in enumerate(others)}, enrolled=False)
        return cls(subjects, Templates.of(subjects) + crowd, vote, Calibration.fit([*subjects.values(), *others]))

    def with_subject(self, key: str, walks: Sequence[Signature]) -> Self:
        """Counts the subject at once, under the projection and calibration of the last fit."""
        return self._changed(
            key, {**self.subjects, key: walks}, self.templates.without(key) + Templates.of({key: walks})
        )

    def without(self, key: str) -> Self:
        subjects = {other: own for other, own in self.subjects.items() if other != key}
        return self._changed(key, subjects, self.templates.without(key))

    def identify(self, walk: Signature, far: float, top: int, provisional: bool = False) -> Decision:
        """`far` is the chance that a stranger's walk matches anyone."""
        return self._decide(walk, self.templates.enrolled, far, PROVISIONAL_SHARE if provisional else FINAL_SHARE, top)

    def verify(self, walk: Signature, key: str, far: float, tries: int = 1) -> Decision:
        """`far` is the chance that any of a stranger's `tries` walks is accepted as this subject."""
        return self._decide(walk, self.templates.owners == key, far, 1 / tries, top=1)

    def rank(self, walk: Signature, top: int) -> list[tuple[str, float]]:
        """The vote's winner, then the others by score."""
        return self._rank(walk, self.templates.enrolled, top)

    def own_score(self, key: str, walk: Signature, others: Sequence[Signature]) -> float | None:
        """How one of a subject's walks scores against their `others` of its view, if they have any."""
        alike = Templates.of({key: [other for other in others if other.view is walk.view and other is not walk]})
        return float((self.templates.without(key) + alike).scores(walk_vector([walk]))[-1]) if len(alike) else None

    def clashes(self, key: str, walk: Signature, others: Sequence[Signature]) -> bool:
        score = self.own_score(key, walk, others)
        return score is not None and score < self.calibration.threshold(CLASH_CHANCE, walk.view).score

    def _decide(self, walk: Signature, among: Flags, far: float, share: float, top: int) -> Decision:
        lowest_far = self.calibration.lowest_far
        if not among.any():
            return Decision(Doubt.EMPTY_GALLERY, far, lowest_far)
        comparable = among & self.templates.comparable(walk)
        comparisons = int(np.count_nonzero(comparable))
        threshold, basis = self.calibration.threshold(far * share / max(comparisons, 1), walk.view)
        threshold = round(threshold, DIGITS)
        candidates = self._rank(walk, comparable if comparisons else among, top)
        doubt = None
        if far < lowest_far:
            doubt = Doubt.FAR_TOO_LOW
        elif not comparisons:
            doubt = Doubt.OTHER_VIEW
        elif candidates[0][1] < threshold:
            doubt = Doubt.BELOW_THRESHOLD
        return Decision(doubt, far, lowest_far, threshold, basis, candidates)

    def _rank(self, walk: Signature, among: Flags, top: int) -> list[tuple[str, float]]:
        scores = np.where(among, self.templates.scores(walk_vector([walk])), -np.inf)
        wanted = min(max(top, SHORTLIST) * len(View), int(np.count_nonzero(among)))
        nearest = np.argpartition(-scores, wanted - 1)[:wanted]
        nearest = nearest[np.argsort(-scores[nearest], kind="stable")]
        best: dict[str, float] = {}
        for subject, score in zip(self.templates.owners[nearest], scores[nearest].round(DIGITS).tolist(), strict=True):
            best.setdefault(subject, score)
        shortlist = list(best)[:SHORTLIST]
        winner = self.vote.winner(walk, shortlist) if self.vote else shortlist[0]
        return [(winner, best.pop(winner)), *best.items()][:top]

    def _changed(self, key: str, subjects: Subjects, templates: Templates) -> Self:
        vote = self.vote.changed(key, subjects) if self.vote else None
        return replace(self, subjects=subjects, templates=templates, vote=vote)
