"""The one-vs-one vote among a shortlist, in the gallery's discriminant space."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal, Self

import numpy as np
from sklearn.svm import SVC

from gaitwatch.arrays import Floats
from gaitwatch.gait.signature import Signature
from gaitwatch.recognition.classifiers import count_votes
from gaitwatch.recognition.elda import ELDA
from gaitwatch.recognition.kfda import KFDA
from gaitwatch.recognition.projection import Projection

ProjectionName = Literal["elda", "kfda"]

# Of the identity matrix in the within-class scatter. A few walks a person say little about 658 features.
SHRINKAGE = 0.9
FINALISTS = 6
MAX_CYCLES = 40  # of one subject, the latest
MAX_FITTED_SUBJECTS = 1000  # enough to fix the projection, and it bounds the memory
MAX_KERNEL_SAMPLES = 1500  # KFDA is cubic in these
PRELOADED_SUBJECTS = 64  # beyond this, most pairs never meet, and a machine is trained when they first do
MAX_MACHINES = 30_000


class Vote:
    def __init__(self, projection: Projection, subjects: Mapping[str, Sequence[Signature]]) -> None:
        self.projection = projection
        self._subjects = subjects
        self._centres: dict[str, Floats] = {}
        self._machines: dict[tuple[str, ...], Floats] = {}  # weights, then the intercept

    @classmethod
    def fit(cls, subjects: Mapping[str, Sequence[Signature]], name: ProjectionName) -> Self:
        keys = sorted(subjects)
        samples, owners = training_set(subjects, keys[:: len(keys) // MAX_FITTED_SUBJECTS + 1])
        if name == "kfda":
            projection: Projection = KFDA(regularisation=1.0).fit(
                samples[:MAX_KERNEL_SAMPLES], owners[:MAX_KERNEL_SAMPLES]
            )
        else:
            projection = ELDA(samples.shape[1], SHRINKAGE).fit(samples, owners)
        vote = cls(projection, subjects)
        if len(subjects) <= PRELOADED_SUBJECTS:
            vote._train(keys)
        return vote

    def changed(self, key: str, subjects: Mapping[str, Sequence[Signature]]) -> Self:
        """Under the same projection, with all that was learned from this one subject forgotten."""
        vote = type(self)(self.projection, subjects)
        vote._centres = {subject: centre for subject, centre in self._centres.copy().items() if subject != key}
        vote._machines = {pair: machine for pair, machine in self._machines.copy().items() if key not in pair}
        return vote

    def winner(self, walk: Signature, shortlist: Sequence[str]) -> str:
        """The shortlist comes best score first. Of the rest, those nearest in the projection stand against it."""
        if len(shortlist) == 1:
            return shortlist[0]
        # The machines are linear, so the mean's margin is the sum of the evidence of all cycles.
        point = self.projection.project(walk.features).mean(axis=0)
        distances = np.linalg.norm(np.array([self._centre(subject) for subject in shortlist]) - point, axis=1)
        finalists = list(
            dict.fromkeys([*(shortlist[index] for index in distances.argsort()[:FINALISTS]), shortlist[0]])
        )
        rivals = sorted(finalists)
        known = [self._machines.get(pair) for pair in combinations(rivals, 2)]
        machines = self._train(rivals) if any(machine is None for machine in known) else np.array(known)
        votes = count_votes((machines[:, :-1] @ point + machines[:, -1])[None], len(rivals))[0]
        return max(finalists, key=lambda subject: votes[rivals.index(subject)])

    def _centre(self, subject: str) -> Floats:
        if subject not in self._centres:
            self._centres[subject] = self.projection.project(training_set(self._subjects, [subject])[0]).mean(axis=0)
        return self._centres[subject]

    def _train(self, rivals: Sequence[str]) -> Floats:
        samples, owners = training_set(self._subjects, rivals)
        svm = SVC(kernel="linear").fit(self.projection.project(samples), owners)
        # With two classes, scikit-learn turns the sign round.
        machines = np.column_stack([svm.coef_, svm.intercept_]).astype(np.float32) * (-1 if len(rivals) == 2 else 1)
        if len(self._machines) > MAX_MACHINES:
            self._machines = {}
        self._machines.update(zip(combinations(rivals, 2), machines, strict=True))
        return machines


def training_set(subjects: Mapping[str, Sequence[Signature]], chosen: Sequence[str]) -> tuple[Floats, Floats]:
    """The cycles' features, and each one's place in `chosen`."""
    cycles = [np.concatenate([walk.features for walk in subjects[subject]])[-MAX_CYCLES:] for subject in chosen]
    return np.concatenate(cycles), np.repeat(np.arange(len(chosen)), [len(own) for own in cycles])
