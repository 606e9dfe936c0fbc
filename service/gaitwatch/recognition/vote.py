"""The one-vs-one vote among the subjects whose scores are too close to call."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal, Self

import numpy as np
from sklearn.svm import SVC

from gaitwatch.arrays import Floats
from gaitwatch.recognition.centres import Centres
from gaitwatch.recognition.classifiers import count_votes
from gaitwatch.recognition.kfda import KFDA
from gaitwatch.recognition.scoring import People, subsample
from gaitwatch.recognition.space import Space

# Many subjects have a single cycle, which scikit-learn takes for a regression problem.
warnings.filterwarnings("ignore", "The number of unique classes is greater than")

ProjectionName = Literal["elda", "kfda"]

MAX_CYCLES = 40  # of one subject, the latest
MAX_KERNEL_SAMPLES = 1500  # KFDA is cubic in these
LEAST_KERNEL_SAMPLES = 2  # of a subject, for any scatter within them
PRELOADED_SUBJECTS = 64  # beyond this, most pairs never meet, and a machine is trained when they first do
MAX_MACHINES = 5000
MARGIN_COST = 100  # the samples have unit length, and under the usual 1 the subject with more of them would win


@dataclass(frozen=True, eq=False)
class Vote:
    """Linear SVMs for pairs of subjects, trained when first needed."""

    subjects: People
    centres: Centres
    space: Space
    kernel: Callable[[Floats], Floats] = np.asarray  # from the ELDA space to where the machines work
    machines: dict[tuple[str, ...], Floats] = field(default_factory=dict)  # weights, then the intercept

    @classmethod
    def fit(cls, subjects: People, centres: Centres, space: Space, name: ProjectionName) -> Self:
        vote = cls(subjects, centres, space)
        if len(subjects) < 2:
            return vote
        if name == "kfda":
            chosen = list(subsample(subjects, MAX_KERNEL_SAMPLES // LEAST_KERNEL_SAMPLES))
            samples = vote.training_set(chosen, min(MAX_KERNEL_SAMPLES // len(chosen), MAX_CYCLES))
            vote = replace(vote, kernel=KFDA(regularisation=1.0).fit(*samples).project)
        if len(subjects) <= PRELOADED_SUBJECTS:
            vote._train(sorted(subjects))
        return vote

    def changed(self, key: str, subjects: People) -> Self:
        """Under the same projection, with all that was learned from this one subject forgotten."""
        machines = {pair: machine for pair, machine in self.machines.copy().items() if key not in pair}
        return replace(self, subjects=subjects, machines=machines)

    def winner(self, point: Floats, finalists: Sequence[str]) -> str:
        """The finalists come best score first, which settles a tie."""
        if len(finalists) == 1:
            return finalists[0]
        rivals = sorted(finalists)
        known = [self.machines.get(pair) for pair in combinations(rivals, 2)]
        machines = self._train(rivals) if any(machine is None for machine in known) else np.array(known)
        margins = machines[:, :-1] @ self.kernel(point[None])[0] + machines[:, -1]
        votes = count_votes(margins[None], len(rivals))[0]
        return max(finalists, key=lambda subject: votes[rivals.index(subject)])

    def training_set(self, chosen: Sequence[str], most: int = MAX_CYCLES) -> tuple[Floats, Floats]:
        """Their cycles in the ELDA space, and each one's place in `chosen`."""
        cycles = [self._cycles(subject)[-most:] for subject in chosen]
        owners = np.repeat(np.arange(len(chosen)), [len(own) for own in cycles])
        return self.space.project(np.concatenate(cycles)), owners

    def _cycles(self, subject: str) -> Floats:
        cycles = []
        for occasion in self.subjects[subject]:
            centre = self.centres.at(occasion.source, occasion.view_deg)
            cycles += [sample.cycles - centre.point for sample in occasion.samples]
        return np.concatenate(cycles)

    def _train(self, rivals: Sequence[str]) -> Floats:
        samples, owners = self.training_set(rivals)
        svm = SVC(kernel="linear", C=MARGIN_COST).fit(self.kernel(samples), owners)
        machines = np.column_stack([svm.coef_, svm.intercept_]).astype(np.float32)
        if len(rivals) == 2:  # scikit-learn then turns the sign round
            machines = -machines
        if len(self.machines) > MAX_MACHINES:
            self.machines.clear()
        self.machines.update(zip(combinations(rivals, 2), machines, strict=True))
        return machines
