"""From a walk's signature to a decision. A recogniser never changes, so it can be swapped while in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.gait.signature import Signature, View
from gaitwatch.recognition.calibration import Calibration
from gaitwatch.recognition.decision import Decision, Doubt
from gaitwatch.recognition.templates import Templates
from gaitwatch.recognition.vote import ProjectionName, Vote

MIN_VOTING_SUBJECTS = 3
SHORTLIST = 8
SHORTLIST_REACH = 0.1  # below the best score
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
        return cls(subjects, Templates.of(subjects), vote, Calibration.fit([*subjects.values(), *others]))

    def with_subject(self, key: str, walks: Sequence[Signature]) -> Self:
        """Counts the subject at once, under the projection and calibration of the last fit."""
        return self._changed({**self.subjects, key: walks}, key, Templates.of({key: walks}))

    def without(self, key: str) -> Self:
        return self._changed(
            {other: own for other, own in self.subjects.items() if other != key}, key, Templates.of({})
        )

    def identify(
        self, walk: Signature, far: float, top: int, provisional: bool = False, ignoring: str | None = None
    ) -> Decision:
        """`far` is the chance that a stranger's walk matches anyone."""
        templates = self.templates[self.templates.owners != ignoring] if ignoring else self.templates
        return self._decide(walk, templates, far, PROVISIONAL_SHARE if provisional else FINAL_SHARE, top)

    def verify(self, walk: Signature, key: str, far: float, tries: int = 1) -> Decision:
        """`far` is the chance that any of a stranger's `tries` walks is accepted as this subject."""
        return self._decide(walk, Templates.of({key: self.subjects.get(key, [])}), far, 1 / tries, top=1)

    def rank(self, walk: Signature, top: int) -> list[tuple[str, float]]:
        """The vote's winner, then the others by score."""
        return self._rank(walk, self.templates, self.templates.scores(walk), top)

    def clashes(self, walk: Signature, others: Sequence[Signature]) -> bool:
        """Whether a walk looks like a stranger's beside the same subject's `others` of its view."""
        alike = Templates.of({"": [other for other in others if other.view is walk.view]})
        return bool(len(alike) and alike.scores(walk)[0] < self.calibration.threshold(CLASH_CHANCE, walk.view).score)

    def _decide(self, walk: Signature, templates: Templates, far: float, share: float, top: int) -> Decision:
        lowest_far = self.calibration.lowest_far
        if not len(templates):
            return Decision(Doubt.EMPTY_GALLERY, far, lowest_far)
        scores, comparable = templates.scores(walk), templates.comparable(walk)
        chances = max(int(np.count_nonzero(comparable)), 1)
        threshold, basis = self.calibration.threshold(far * share / chances, walk.view)
        threshold = round(threshold, DIGITS)
        candidates = self._rank(
            walk, templates, np.where(comparable, scores, -np.inf) if comparable.any() else scores, top
        )
        doubt = None
        if far < lowest_far:
            doubt = Doubt.FAR_TOO_LOW
        elif not comparable.any():
            doubt = Doubt.OTHER_VIEW
        elif candidates[0][1] < threshold:
            doubt = Doubt.BELOW_THRESHOLD
        return Decision(doubt, far, lowest_far, threshold, basis, candidates)

    def _rank(self, walk: Signature, templates: Templates, scores: Floats, top: int) -> list[tuple[str, float]]:
        wanted = min(max(top, SHORTLIST) * len(View), len(scores))
        nearest = np.argpartition(-scores, wanted - 1)[:wanted]
        nearest = nearest[np.argsort(-scores[nearest], kind="stable")]
        best: dict[str, float] = {}
        for subject, score in zip(templates.owners[nearest], scores[nearest].tolist(), strict=True):
            if score > -np.inf:
                best.setdefault(subject, round(score, DIGITS))
        reach = max(best.values()) - SHORTLIST_REACH
        shortlist = [subject for subject, score in best.items() if score >= reach][:SHORTLIST]
        winner = self.vote.winner(walk, shortlist) if self.vote else shortlist[0]
        return [(winner, best.pop(winner)), *best.items()][:top]

    def _changed(self, subjects: Subjects, key: str, own: Templates) -> Self:
        templates = self.templates[self.templates.owners != key] + own
        return replace(
            self, subjects=subjects, templates=templates, vote=self.vote and Vote(self.vote.projection, subjects)
        )
