"""The protocols for false accepts of real strangers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gaitwatch.recognition.decision import Verdict
from gaitwatch.schema.walks import DecisionReport
from harness.footage import MASK_FAULTS, VIDEO_FAULTS, people
from harness.sites import Site

SIZES = (1, 3, 10, 20)
FARS = (0.1, 0.01)
DRAWS = 15
CLAIMS = 2  # subjects that each stranger's walk claims to be


class Footage(NamedTuple):
    """Some recordings of a data set, and the source that they are given."""

    dataset: str
    glob: str
    source: str


class Case(NamedTuple):
    """Who is enrolled, and who tries to pass as them."""

    enrol: Footage
    strangers: Footage
    genuine: Sequence[str] = ()  # globs in the strangers' set
    odd_one: bool = False  # the first subject is enrolled from the strangers' kind of footage


def _one_camera(dataset: str, enrol: str, strangers: str, *genuine: str) -> Case:
    return Case(Footage(dataset, enrol, "one"), Footage(dataset, strangers, "one"), genuine)


D1 = Footage("kth", "d1_*", "one")
FN = Footage("casia-c", "fn*", "one")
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
    """The answers to one case's strangers and subjects."""

    strangers: dict[str, list[DecisionReport]] = field(default_factory=lambda: defaultdict(list))  # by task
    genuine: dict[tuple[str, str], list[bool]] = field(default_factory=lambda: defaultdict(list))  # by glob and task

    def accepted(self, task: str, far: float) -> float:
        return fmean(each.stranger_chance <= far for each in self.strangers[task])

    @property
    def inconclusive(self) -> float:
        return fmean(each.decision is Verdict.INCONCLUSIVE for each in self.strangers["identify"])


def run_case(site: Site, case: Case, size: int, with_sources: bool, draws: int = DRAWS) -> Result:
    result = Result()
    strangers = people(*case.strangers[:2])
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
    usual = people(*case.enrol[:2])
    rng = np.random.default_rng(size)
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
