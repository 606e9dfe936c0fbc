"""The two ways to match a recording's walks: as the service does, and as the papers do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from sklearn.base import clone

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import Statistics, population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.recognition.classifiers import ScoringClassifier
from gaitwatch.recognition.evidence import TrackedWalk
from gaitwatch.recognition.occasions import LabelledWalk, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import Scored
from gaitwatch.recognition.source_statistics import SourceStatistics
from gaitwatch.recognition.vote import ProjectionName
from gaitwatch.recognition.walk_matcher import WalkMatcher
from gaitwatch.schema.fields import DEFAULT_FAR


class Span(NamedTuple):
    """A walk's track and times within its recording."""

    track: int = 0
    start_s: float = 0.0
    end_s: float = 0.0


@dataclass(frozen=True)
class RecordedWalks:
    """One recording's walks, under one descriptor."""

    name: str
    walks: Sequence[Floats]  # each is (samples, features)
    spans: Sequence[Span]
    source: str | None = None


class Answer(NamedTuple):
    """For one walk. The decisions are at the default rate, and only the service makes any."""

    scores: Mapping[str, float]  # of each subject who was compared, in the order of the method's preference
    matched: bool | None = None
    verified: bool | None = None  # as the subject whom the recording truly shows


Enrolled = Mapping[str, Sequence[RecordedWalks]]


class Matcher(Protocol):
    """A fitted method. It answers for each walk of a probe."""

    def __call__(self, probe: RecordedWalks, subject: str) -> list[Answer]: ...


class ServiceMatcher:
    """Like the service, it learns each source from the probes that have passed it."""

    def __init__(self, enrolled: Enrolled, projection: ProjectionName, statistics: Statistics | None = None) -> None:
        statistics = statistics or population_model().statistics
        subjects = {subject: occasions(_labelled(own), statistics) for subject, own in enrolled.items()}
        self.recogniser = Recogniser.fit(subjects, {}, projection, statistics)
        self._source_stats: dict[str | None, SourceStatistics] = {}

    def __call__(self, probe: RecordedWalks, subject: str) -> list[Answer]:
        recogniser = self.recogniser
        identify = partial(recogniser.identify, far=DEFAULT_FAR, top=len(recogniser.subjects))
        verify = partial(recogniser.verify, key=subject, far=DEFAULT_FAR, tries=len(probe.walks))
        matcher = WalkMatcher(recogniser, probe.source, self._source_stats.get(probe.source), self._learn)
        answers = []
        for rows, span in zip(probe.walks, probe.spans, strict=True):
            _, (named, verified) = matcher.match(TrackedWalk(Signature(rows), *span), identify, verify)
            scores = {candidate.subject: candidate.score for candidate in named.candidates}
            answers.append(Answer(scores, named.subject is not None, verified.subject is not None))
        return answers

    def _learn(self, walk: Scored) -> None:
        so_far = self._source_stats.get(walk.source, SourceStatistics())
        self._source_stats[walk.source] = so_far.plus(walk.source_update)


class PaperMatcher:
    """A projection followed by a classifier, with no threshold."""

    def __init__(self, enrolled: Enrolled, projection: Any, classifier: ScoringClassifier) -> None:
        owned = [(subject, walk) for subject, own in enrolled.items() for each in own for walk in each.walks]
        samples = np.concatenate([walk for _, walk in owned])
        subjects = [subject for subject, walk in owned for _ in walk]
        self._projection = clone(projection).fit(samples, subjects)
        self._classifier = clone(classifier).fit(self._projection.transform(samples), subjects)

    def __call__(self, probe: RecordedWalks, subject: str) -> list[Answer]:
        return [Answer(self._scores(walk)) for walk in probe.walks]

    def _scores(self, walk: Floats) -> dict[str, float]:
        scores = self._classifier.trajectory_scores(self._projection.transform(walk))
        classes = self._classifier.classes_
        return {str(classes[index]): float(scores[index]) for index in np.argsort(-scores, kind="stable")}


def _labelled(recordings: Sequence[RecordedWalks]) -> list[LabelledWalk]:
    return [LabelledWalk(Signature(rows), each.source, each.name) for each in recordings for rows in each.walks]
