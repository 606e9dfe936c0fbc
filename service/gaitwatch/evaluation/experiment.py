"""Runs methods over splits, and records what each probe got."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
from rich.console import Console
from rich.progress import track

from gaitwatch.arrays import Floats
from gaitwatch.errors import InputError
from gaitwatch.evaluation.matchers import Answer, RecordedWalks
from gaitwatch.evaluation.methods import METHODS, Method
from gaitwatch.evaluation.recordings import ReadOptions, RecordingFeatures, describe
from gaitwatch.evaluation.splits import Split
from gaitwatch.inputs import RecordingKind
from gaitwatch.video.collection import Recording

MIN_SUBJECTS = 2
ENROLMENT_SOURCE = "enrolment"
Walks = Mapping[Recording, RecordedWalks]  # with none for a recording that gave no walk


@dataclass(frozen=True)
class Trial:
    """One walk of a probe against one gallery. The defaults are those of a probe that gave no walk."""

    subject: str
    condition: str
    enrolled: bool  # whether the subject was meant to be in the gallery
    rank: float = np.inf
    genuine: float = -np.inf
    impostors: Floats = field(default_factory=lambda: np.zeros(0))
    best: float = -np.inf  # the first candidate's score
    seconds: float | None = None
    matched: bool | None = None  # the service's own decisions
    verified: bool | None = None
    recording: str = ""  # the probe's name
    walk: int | None = None  # its place in the recording, from 0
    gallery: str = ""  # the split's name
    impostor_subjects: Sequence[str] = ()

    @property
    def scores(self) -> dict[str, float]:
        """Against each subject who was compared, in the order of the method's preference."""
        scores = list(zip(self.impostor_subjects, self.impostors.tolist(), strict=True))
        if self.rank < np.inf:
            scores.insert(int(self.rank) - 1, (self.subject, self.genuine))
        return dict(scores)


@dataclass(frozen=True)
class Trials:
    """One method's trials, closed-set and open-set."""

    closed: list[Trial]
    halved: list[Trial]  # against galleries that lack half of the subjects, who become strangers


def choose_methods(names: Sequence[str], recording_kind: RecordingKind) -> dict[str, Method]:
    usable = {name: method for name, method in METHODS.items() if method.applies_to(recording_kind)}
    for name in names:
        if name != "all" and name not in usable:
            cause = "needs frames, not energy images" if name in METHODS else "is not a method"
            raise InputError("unknown_method", f"{name!r} {cause}. Choose from: all, {', '.join(usable)}.")
    return usable if "all" in names else {name: usable[name] for name in names}


def describe_all(
    splits: Sequence[Split], options: ReadOptions, methods: Iterable[Method]
) -> dict[Recording, RecordingFeatures]:
    used = dict.fromkeys(each for split in splits for each in split.recordings)
    descriptors = {method.descriptor for method in methods}
    return dict(
        zip(used, _in_parallel("Reading", describe, [(each, options, descriptors) for each in used]), strict=True)
    )


def run(
    methods: Mapping[str, Method],
    splits: Sequence[Split],
    described: Mapping[Recording, RecordingFeatures],
    open_set: bool = True,
) -> dict[str, Trials]:
    jobs = [
        (name, method, split, {each: _walks(each, described[each], method) for each in split.recordings})
        for name, method in methods.items()
        for split in splits
    ]
    results = {name: Trials([], []) for name in methods}
    finished = _in_parallel("Matching", _run_split, [(*job[1:], open_set) for job in jobs])
    for (name, *_), trials in zip(jobs, finished, strict=True):
        results[name].closed.extend(trials.closed)
        results[name].halved.extend(trials.halved)
    return results


def _run_split(method: Method, split: Split, walks: Walks, open_set: bool) -> Trials:
    usable = list(dict.fromkeys(each.subject for each in split.enrol if walks[each].walks))
    if len(usable) < MIN_SUBJECTS:
        hint = "`gaitwatch inspect` on a recording shows why; masks need --input silhouettes."
        raise InputError("too_few_subjects", f"Fewer than two subjects have a usable walk to enrol. {hint}")
    halves = [set(usable[::2]), set(usable[1::2])] if open_set and len(usable) >= 2 * MIN_SUBJECTS else []
    closed = _trials(method, split, walks, {each.subject for each in split.enrol})
    return Trials(closed, [trial for half in halves for trial in _trials(method, split, walks, half)])


def _walks(recording: Recording, described: RecordingFeatures, method: Method) -> RecordedWalks:
    return RecordedWalks(recording.name, described.walks.get(method.descriptor, []), described.spans)


def _trials(method: Method, split: Split, walks: Walks, subjects: set[str]) -> list[Trial]:
    gallery: dict[str, list[RecordedWalks]] = defaultdict(list)
    for recording in split.enrol:
        if recording.subject in subjects and walks[recording].walks:
            source = ENROLMENT_SOURCE if split.sources else None
            gallery[recording.subject].append(replace(walks[recording], source=source))
    match = method.fit(gallery)
    trials = []
    for condition, probes in split.probes.items():
        for probe in probes:
            missed = Trial(
                probe.subject, condition, probe.subject in subjects, recording=probe.name, gallery=split.name
            )
            started = time.process_time()
            answers = match(replace(walks[probe], source=condition if split.sources else None), probe.subject)
            seconds = (time.process_time() - started) / max(len(answers), 1)
            answered = [_answered(replace(missed, walk=place), each, seconds) for place, each in enumerate(answers)]
            trials += answered or [missed]
    return trials


def _answered(trial: Trial, answer: Answer, seconds: float) -> Trial:
    scores = {subject: np.float32(score).item() for subject, score in answer.scores.items()}
    return replace(
        trial,
        rank=list(scores).index(trial.subject) + 1 if trial.subject in scores else np.inf,
        genuine=scores.get(trial.subject, -np.inf),
        impostors=np.array([score for subject, score in scores.items() if subject != trial.subject], np.float32),
        impostor_subjects=[subject for subject in scores if subject != trial.subject],
        best=next(iter(scores.values())),
        seconds=seconds,
        matched=answer.matched,
        verified=answer.verified,
    )


def _in_parallel(label: str, job: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
    results = joblib.Parallel(n_jobs=-1, return_as="generator")(joblib.delayed(job)(*each) for each in arguments)
    console = Console(stderr=True)
    return list(track(results, label, len(arguments), console=console, transient=True, disable=not console.is_terminal))
