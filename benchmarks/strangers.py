"""Does the false-accept rate hold on real strangers? python -m benchmarks.strangers

Each set is checked with shipped thresholds derived from the other two sets.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from benchmarks import protocols
from benchmarks.accuracy import print_markdown
from gaitwatch.collection import Recording
from gaitwatch.evaluation import experiment
from gaitwatch.evaluation.methods import METHODS, SIGNATURE
from gaitwatch.evaluation.metrics import interval_over_subjects
from gaitwatch.evaluation.recordings import Reading
from gaitwatch.evaluation.splits import Split
from gaitwatch.gait.signature import Signature
from gaitwatch.gait.views import View
from gaitwatch.inputs import Material
from gaitwatch.recognition.calibration import Tail
from gaitwatch.recognition.decision import Verdict
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.templates import Templates, walk_vector

SIZES, FARS = (1, 3, 10, 20), (0.1, 0.01, 0.001)
DRAWS = {1: 40, 3: 30, 10: 20, 20: 12}
START_MARGINS = {View.SIDE: 0.04, View.OBLIQUE: 0.08, View.FRONTAL: 0.1}  # for sites unlike these sets
CLAIMS = 3  # subjects that each stranger's walk claims to be

DATASETS = {"kth": protocols.kth, "casia-a": protocols.casia_a, "casia-c": protocols.casia_c}

Footage = Mapping[Recording, Signature | None]


class Case(NamedTuple):
    dataset: str
    enrol: str
    strangers: str
    genuine: Sequence[str] = ()
    odd_one: str | None = None  # the first subject is enrolled from these recordings instead


CASES = {
    "casia-c": Case("casia-c", "fn0[01]", "*", ["fn0[23]", "fq*", "fs*", "fb*"]),
    "casia-a side": Case("casia-a", "00_[12]", "00_*", ["00_[34]"]),
    "casia-a oblique": Case("casia-a", "45_[12]", "45_*", ["45_[34]"]),
    "casia-a frontal": Case("casia-a", "90_[12]", "90_*", ["90_[34]"]),
    **{f"kth d{n}": Case("kth", f"d{n}_[12]", f"d{n}_*", [f"d{n}_[34]"]) for n in (1, 2, 3, 4)},
    "kth, other scenarios": Case("kth", "d1_*", "d[234]_*", ["d[234]_*"]),
    **{f"kth, one subject in d{n}": Case("kth", "d1_*", f"d{n}_*", odd_one=f"d{n}_*") for n in (2, 3, 4)},
}


@dataclass
class Tally:
    people: list[str] = field(default_factory=list)
    accepted: list[bool] = field(default_factory=list)
    inconclusive: int = 0

    def add(self, person: str, accepted: bool, verdict: Verdict | None = None) -> None:
        self.people.append(person)
        self.accepted.append(accepted)
        self.inconclusive += verdict is Verdict.INCONCLUSIVE

    @property
    def rate(self) -> float:
        return float(np.mean(self.accepted))

    def __str__(self) -> str:
        if self.inconclusive == len(self.people):
            return "inconclusive"
        low, high = interval_over_subjects(np.array(self.accepted), np.array(self.people))
        doubt = f", {self.inconclusive / len(self.people):.0%} inconclusive" if self.inconclusive else ""
        return f"{100 * self.rate:.2f} ({100 * low:.1f}–{100 * high:.1f}){doubt}" if self.rate or doubt else "0"


def read_footage(names: Iterable[str] = DATASETS) -> dict[str, Footage]:
    footage = {}
    for name in names:
        recordings = DATASETS[name]()
        reading = Reading(Material.VIDEO if name == "kth" else Material.SILHOUETTES)
        described = experiment.describe_all([Split(recordings, {})], reading, [METHODS["default"]])
        footage[name] = {
            each: Signature(found.walks[SIGNATURE][0]) if found.walks else None for each, found in described.items()
        }
    return footage


def walks(footage: Footage, glob: str) -> dict[str, list[Signature]]:
    people = defaultdict(list)
    for recording, walk in footage.items():
        if walk and recording.matches(glob):
            people[recording.subject].append(walk)
    return dict(people)


def shipped_tails(footage: Mapping[str, Footage]) -> dict[View, Tail]:
    """For each view, the tail of the scenarios' strangers against a gallery of one."""
    tails = defaultdict(list)
    for case in (case for case in CASES.values() if case.dataset in footage and not case.odd_one):
        scores, strangers = defaultdict(list), walks(footage[case.dataset], case.strangers)
        for subject, own in walks(footage[case.dataset], case.enrol).items():
            alone = Templates.of({subject: own})
            for walk in (walk for person, theirs in strangers.items() if person != subject for walk in theirs):
                scores[walk.view].append(alone.scores(walk_vector([walk])).max())
        view = max(scores, key=lambda view: len(scores[view]))
        tails[view].append(Tail.fit(np.array(scores[view])))
    # The more frontal the view, the more alike people look, so no view gets less than the one before it.
    # One pair of look-alikes can double a scenario's scale, so scales are averaged.
    least, shipped = np.zeros(2), {}
    for view in (view for view in View if view in tails):
        starts, scales = np.array(tails[view]).T
        least = np.maximum(least, (starts.max(), scales.mean()))
        shipped[view] = Tail(*(least + np.array([START_MARGINS[view], 0])).round(3).tolist())
    return shipped


def galleries(footage: Footage, case: Case, size: int) -> Iterator[dict[str, list[Signature]]]:
    enrollable, rng = walks(footage, case.enrol), np.random.default_rng(size)
    odd = walks(footage, case.odd_one) if case.odd_one else enrollable
    for _ in range(DRAWS[size]):
        first = str(rng.choice(sorted(odd)))
        rest = rng.permutation(sorted(enrollable.keys() - {first})).tolist()[: size - 1]
        yield {first: odd[first]} | {person: enrollable[person] for person in rest}


def run_case(
    footage: Footage, case: Case, size: int, shipped: Mapping[View, Tail]
) -> dict[tuple[str, str, float], Tally]:
    """Tallies by (who, task, FAR); `who` is "strangers" or a glob of genuine walks."""
    tallies: dict[tuple[str, str, float], Tally] = defaultdict(Tally)
    strangers = walks(footage, case.strangers)
    genuine = {
        glob: [(each.subject, walk) for each, walk in footage.items() if each.matches(glob)] for glob in case.genuine
    }
    for gallery in galleries(footage, case, size):
        recogniser = Recogniser.fit(gallery, [])
        calibration = replace(recogniser.calibration, shipped={**recogniser.calibration.shipped, **shipped})
        recogniser, claims = (
            replace(recogniser, calibration=calibration),
            list(gallery)[: 1 if case.odd_one else CLAIMS],
        )
        for person in strangers.keys() - gallery.keys():
            for walk, far in ((walk, far) for walk in strangers[person] for far in FARS):
                verdicts = [("identify", recogniser.identify(walk, far, 1).verdict)]
                for task, verdict in verdicts + [
                    ("verify", recogniser.verify(walk, claim, far).verdict) for claim in claims
                ]:
                    tallies["strangers", task, far].add(person, verdict is Verdict.MATCH, verdict)
        for glob, probes in genuine.items():
            for person, walk in (probe for probe in probes if probe[0] in gallery):
                named = bool(walk and recogniser.identify(walk, 0.01, 1).subject == person)
                tallies[glob, "identify", 0.01].add(person, named)
                tallies[glob, "verify", 0.01].add(person, bool(walk and recogniser.verify(walk, person, 0.01).subject))
    return tallies


def run(footage: Mapping[str, Footage]) -> dict[tuple[str, int], dict[tuple[str, str, float], Tally]]:
    shipped = {
        name: shipped_tails({other: each for other, each in footage.items() if other != name}) for name in footage
    }
    return {
        (name, size): run_case(footage[case.dataset], case, size, shipped[case.dataset])
        for name, case in CASES.items()
        for size in SIZES
        if size < len(walks(footage[case.dataset], case.enrol))
    }


def report(footage: Mapping[str, Footage]) -> None:
    print("Shipped tails, from all three sets:", shipped_tails(footage), "\n")
    results, columns = run(footage), [(task, far) for task in ("verify", "identify") for far in FARS]
    print_markdown(
        ["strangers accepted, %", "enrolled", *(f"{task} at {100 * far:g}%" for task, far in columns)],
        ([*key, *(tallies["strangers", *column] for column in columns)] for key, tallies in results.items()),
    )
    rows = []
    for name, case in CASES.items():
        for glob in case.genuine:
            found = [results.get((name, size)) for size in SIZES]
            rates = [
                [f"{100 * each[glob, task, 0.01].rate:.0f}" for task in ("verify", "identify")] if each else []
                for each in found
            ]
            rows.append([f"{name} `{glob}`", *map(" / ".join, rates)])
    print_markdown(["genuine at 1%: verified / named, %", *(f"{size} enrolled" for size in SIZES)], rows)


if __name__ == "__main__":
    report(read_footage())
