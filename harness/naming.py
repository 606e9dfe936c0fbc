"""The protocols for naming people on another day."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from gaitwatch.evaluation.metrics import threshold_for
from gaitwatch.schema.fields import DEFAULT_FAR
from gaitwatch.schema.walks import DecisionReport
from harness.footage import people
from harness.sites import Site

DAYS = ("d1", "d2", "d3", "d4")
TASKS = ("verify", "identify", "four passes")


@dataclass
class Tally:
    """Of one task in one scenario. A margin is a score less its threshold."""

    right: list[bool] = field(default_factory=list)
    margins: list[float] = field(default_factory=list)
    strangers: list[DecisionReport] = field(default_factory=list)

    def add(self, answer: DecisionReport | None, person: str, is_enrolled: bool) -> None:
        if is_enrolled:
            self.right.append(bool(answer and answer.subject == person))
            self.margins.append(_margin(answer) if answer and answer.candidates[0].subject == person else -np.inf)
        elif answer:
            self.strangers.append(answer)

    @property
    def rate(self) -> float:
        return fmean(self.right)

    @property
    def exact_rate(self) -> float:
        threshold = threshold_for(np.array([_margin(each) for each in self.strangers]), DEFAULT_FAR)
        return fmean(margin >= threshold for margin in self.margins)

    def accepted(self, far: float) -> float:
        return fmean(each.stranger_chance <= far for each in self.strangers)


Tallies = dict[tuple[str, str], Tally]  # by scenario and task


def kth_open(site: Site, draws: int, taught: bool = False) -> Tallies:
    """`taught`: one subject has only d1, the others have all four scenarios, and only that one is probed."""
    tallies: Tallies = defaultdict(Tally)
    everyone = sorted(people("kth", "d1_*"))
    rng = np.random.default_rng(0)
    for draw in range(draws):
        first = everyone[draw % len(everyone)]
        rest = rng.permutation([each for each in everyone if each != first]).tolist()
        enrolled = [first, *rest[: (len(everyone) + draw % 2) // 2 - 1]]
        site.clear()
        for person in enrolled:
            _enrol_days(site, person, DAYS if taught and person != first else DAYS[:1])
        claims = enrolled[:1] if taught else enrolled
        for day in DAYS[1:]:
            passes = people("kth", f"{day}_*")
            for person in rng.permutation(sorted(passes)).tolist():
                if person in claims or person not in enrolled:
                    _probe(site, tallies, day, person, passes[person], claims, rng)
    return tallies


def kth_more_days(site: Site, with_sources: bool) -> dict[str, list[float]]:
    """For each first scenario: the share named with 1, 2, 3 and 4 scenarios enrolled."""
    named = defaultdict(list)
    for first in DAYS:
        site.clear()
        source = first if with_sources else None
        probes = people("kth", f"{first}_[34]")
        for day in (first, *(day for day in DAYS if day != first)):
            for person, clips in people("kth", f"{day}_[12]" if day == first else f"{day}_*").items():
                if person in probes:
                    site.enrol(person, clips, day if with_sources else None)
            answers = ((person, site.identify([clip], source)) for person, clips in probes.items() for clip in clips)
            named[first].append(fmean(bool(answer and answer.subject == person) for person, answer in answers))
    return named


def _enrol_days(site: Site, person: str, days: Sequence[str]) -> None:
    for day in days:
        if clips := people("kth", f"{day}_*").get(person):
            site.enrol(person, clips, day)


def _probe(site: Site, tallies: Tallies, day: str, person: str, clips: Sequence, claims: Sequence[str], rng) -> None:
    is_enrolled = person in claims
    tallies[day, "four passes"].add(site.identify(clips, day), person, is_enrolled)
    for clip in clips:
        claim = person if is_enrolled else str(rng.choice(claims))
        tallies[day, "identify"].add(site.identify([clip], day), person, is_enrolled)
        tallies[day, "verify"].add(site.verify(claim, [clip], day), person, is_enrolled)


def _margin(answer: DecisionReport) -> float:
    return answer.score - answer.threshold if answer.stranger_chance < 1 else -np.inf
