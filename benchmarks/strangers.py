"""Does the false-accept rate hold on real strangers? python -m benchmarks.strangers [--served] [--draws N]"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import joblib
import numpy as np

from benchmarks.accuracy import print_markdown
from benchmarks.footage import MASK_FAULTS, VIDEO_FAULTS, people, recordings
from benchmarks.sites import Site, opened_site
from gaitwatch.recognition.decision import Verdict
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.schema.walks import DecisionReport

SIZES, FARS = (1, 3, 10, 20), (0.1, 0.01)
DRAWS = 15
CLAIMS = 2  # subjects that each stranger's walk claims to be


class Footage(NamedTuple):
    dataset: str
    glob: str
    source: str


class Case(NamedTuple):
    enrol: Footage
    strangers: Footage
    genuine: Sequence[str] = ()  # globs in the strangers' set
    odd_one: bool = False  # the first subject is enrolled from the strangers' kind of footage


def _one_camera(dataset: str, enrol: str, strangers: str, *genuine: str) -> Case:
    return Case(Footage(dataset, enrol, "one"), Footage(dataset, strangers, "one"), genuine)


D1, FN = Footage("kth", "d1_*", "one"), Footage("casia-c", "fn*", "one")
CASES = {
    "casia-c": _one_camera("casia-c", "fn0[01]", "*", "fn0[23]", "fq*", "fs*", "fb*"),
    "casia-a side": _one_camera("casia-a", "00_[12]", "00_*", "00_[34]"),
    "casia-a oblique": _one_camera("casia-a", "45_[12]", "45_*", "45_[34]"),
    "casia-a frontal": _one_camera("casia-a", "90_[12]", "90_*", "90_[34]"),
    **{f"kth d{n}": _one_camera("kth", f"d{n}_[12]", f"d{n}_*", f"d{n}_[34]") for n in (1, 2, 3, 4)},
    "kth, other scenarios": Case(D1, Footage("kth", "d[234]_*", "other"), ["d[234]_*"]),
    **{f"kth, one subject in d{n}": Case(D1, Footage("kth", f"d{n}_*", "other"), odd_one=True) for n in (2, 3, 4)},
    **{f"kth, one subject {fault}": Case(D1, Footage(fault, "*", "other"), odd_one=True) for fault in VIDEO_FAULTS},
    **{f"casia-c, one subject {fault}": Case(FN, Footage(fault, "*", "other"), odd_one=True) for fault in MASK_FAULTS},
}


@dataclass
class Result:
    strangers: dict[str, list[DecisionReport]] = field(default_factory=lambda: defaultdict(list))  # by task
    genuine: dict[tuple[str, str], list[bool]] = field(default_factory=lambda: defaultdict(list))  # by glob and task

    def accepted(self, task: str, far: float) -> float:
        return fmean(each.stranger_chance <= far for each in self.strangers[task])

    @property
    def inconclusive(self) -> float:
        return fmean(each.decision is Verdict.INCONCLUSIVE for each in self.strangers["identify"])


def run_case(site: Site, case: Case, size: int, with_sources: bool, draws: int = DRAWS) -> Result:
    result, strangers = Result(), people(*case.strangers[:2])
    source = case.strangers.source if with_sources else None
    for gallery in _galleries(site, case, size, with_sources, draws):
        for person in sorted(strangers.keys() - set(gallery)):
            for clip in strangers[person]:
                if answer := site.identify([clip], source):
                    result.strangers["identify"].append(answer)
                    claims = gallery[: 1 if case.odd_one else CLAIMS]
                    result.strangers["verify"] += filter(None, (site.verify(each, [clip], source) for each in claims))
        for glob in case.genuine:
            own = people(case.strangers.dataset, glob)
            for person, clip in ((subject, each) for subject in gallery for each in own.get(subject, ())):
                answers = {"identify": site.identify([clip], source), "verify": site.verify(person, [clip], source)}
                for task, answer in answers.items():
                    result.genuine[glob, task].append(bool(answer and answer.subject == person))
    return result


def _galleries(site: Site, case: Case, size: int, with_sources: bool, draws: int) -> Iterator[list[str]]:
    """Enrols each in turn. Everyone is the first subject equally often."""
    usual, rng = people(*case.enrol[:2]), np.random.default_rng(size)
    odd = case.strangers if case.odd_one else case.enrol
    firsts = sorted(people(*odd[:2]))
    for draw in range(draws):
        first = firsts[draw % len(firsts)]
        gallery = [first, *rng.permutation(sorted(usual.keys() - {first})).tolist()[: size - 1]]
        site.clear()
        for person in gallery:
            footage = odd if person == first else case.enrol
            site.enrol(person, people(*footage[:2])[person], footage.source if with_sources else None)
        yield gallery


def _results(name: str, served: bool, draws: int, sizes: Sequence[int]) -> dict[tuple[str, int], list[Result]]:
    """With sources, and without."""
    use_one_core()
    case = CASES[name]
    with opened_site(served) as site:
        fitting = (size for size in sizes if size < len(people(*case.enrol[:2])) - 1)
        return {(name, size): [run_case(site, case, size, each, draws) for each in (True, False)] for size in fitting}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--served", action="store_true", help="through a running service, which takes hours")
    parser.add_argument("--draws", type=int, default=DRAWS)
    parser.add_argument("--case", action="append", choices=CASES)
    parser.add_argument("--size", action="append", type=int)
    options = parser.parse_args()
    names, sizes = options.case or list(CASES), options.size or SIZES
    for name in names:
        recordings(CASES[name].strangers.dataset)
    jobs = (joblib.delayed(_results)(name, options.served, options.draws, sizes) for name in names)
    results = {key: pair for found in joblib.Parallel(n_jobs=-1)(jobs) for key, pair in found.items()}

    def cell(pair: Sequence[Result], task: str, far: float) -> str:
        rates = (each.accepted(task, far) for each in pair)
        return " / ".join(f"**{100 * rate:.1f}**" if rate > far else f"{100 * rate:.1f}" for rate in rates)

    columns = [(task, far) for task in ("verify", "identify") for far in FARS]
    print_markdown(
        ["strangers accepted, %", "enrolled", *(f"{task} at {100 * far:g}%" for task, far in columns), "inconclusive"],
        (
            [
                *key,
                *(cell(pair, *column) for column in columns),
                " / ".join(f"{100 * r.inconclusive:.0f}" for r in pair),
            ]
            for key, pair in results.items()
        ),
    )

    def named(name: str, glob: str, size: int) -> str:
        return " / ".join(
            f"{100 * fmean(each.genuine[glob, 'identify']):.0f}" for each in results.get((name, size), ())
        )

    print_markdown(
        ["named at 1%, %", *(f"{size} enrolled" for size in sizes)],
        (
            [f"{name} `{glob}`", *(named(name, glob, size) for size in sizes)]
            for name in names
            for glob in CASES[name].genuine
        ),
    )


if __name__ == "__main__":
    main()
