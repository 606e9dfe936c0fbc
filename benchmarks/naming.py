"""Who is named on another day, through a running service: python -m benchmarks.naming [--draws N] [--in-process]

Beside each figure stands what exact thresholds would give: those that let in 1% of the same run's strangers.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from benchmarks.accuracy import print_markdown
from harness.footage import people
from harness.naming import DAYS, TASKS, Tallies, kth_more_days, kth_open
from harness.sites import ServedSite, opened_site


def slips(site: ServedSite, day: str, draws: int) -> Iterator[tuple[str, float, float, int]]:
    """For each kind of wrong label: the other subjects' share named without and with it, and how many were refused."""
    known, probes = (
        people("kth", "d1_[12]" if day == "d1" else "d1_*"),
        people("kth", "d1_[34]" if day == "d1" else f"{day}_*"),
    )
    everyone, shares, refused = sorted(known), defaultdict(list), Counter()
    site.clear()
    for person, clips in known.items():
        site.enrol(person, clips, "d1")
    for victim, host in pairwise(everyone[: draws + 1]):
        others = [(person, clip) for person, own in probes.items() if person not in (victim, host) for clip in own]
        paths = [clip.path for clip in people("kth", "d1_*")[victim]]
        routes = {
            "none": None,
            "a duplicate subject": ("/admin/subjects/twin", paths[2:]),
            "a misfiled walk": (f"/admin/subjects/{host}", paths[2:3]),
            "a subject among the calibration people": ("/admin/calibration/people/twin", paths[2:]),
        }
        for slip, request in routes.items():
            if request:
                route, files = request
                if site.service.upload(f"{route}/clips", *files, source="d1").status_code == 409:
                    refused[slip] += 1
                    site.service.upload(f"{route}/clips", *files, source="d1", force=True).raise_for_status()
            for source in ("d1", day):
                site.client.erase_source(source)
            answers = ((person, site.identify([clip], day)) for person, clip in others)
            shares[slip].append(fmean(bool(answer and answer.subject == person) for person, answer in answers))
            if request:
                site.service.http.delete(route).raise_for_status()
                site.enrol(host, known[host], "d1")
    for slip in list(shares)[1:]:
        yield slip, fmean(shares["none"]), fmean(shares[slip]), refused[slip]


def _print_open(name: str, tallies: Tallies) -> None:
    def row(label: str, days: Sequence[str]) -> list[str]:
        def mean(task: str, figure) -> float:
            return 100 * fmean(figure(tallies[day, task]) for day in days)

        genuine = [f"{mean(task, lambda t: t.rate):.0f} ({mean(task, lambda t: t.exact_rate):.0f})" for task in TASKS]
        strangers = [
            " / ".join(f"{mean(task, lambda t, far=far: t.accepted(far)):.1f}" for task in TASKS) for far in (0.1, 0.01)
        ]
        return [label, *genuine, *strangers]

    headings = [f"{name}, %", "verified", "named", "named from four passes", "strangers at 10%", "strangers at 1%"]
    print_markdown(headings, [*(row(day, [day]) for day in DAYS[1:]), row("mean", DAYS[1:])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=15)
    parser.add_argument("--in-process", action="store_true", help="skip HTTP and the enrolment checks")
    parser.add_argument("--only", choices=("open", "taught", "more-days", "slips"))
    options = parser.parse_args()
    with opened_site(served=not options.in_process) as site:
        if options.only in (None, "open"):
            _print_open("kth-open", kth_open(site, options.draws))
        if options.only in (None, "taught"):
            _print_open("kth-taught", kth_open(site, options.draws, taught=True))
        for with_sources in (True, False) if options.only in (None, "more-days") else ():
            named = kth_more_days(site, with_sources)
            rows = [*named.items(), ("mean", np.mean(list(named.values()), axis=0))]
            heading = f"kth-more-days, {'with' if with_sources else 'without'} sources: named, %"
            print_markdown([heading, *"1234"], ([day, *(f"{100 * each:.1f}" for each in own)] for day, own in rows))
        if isinstance(site, ServedSite):
            print("Sound enrolments that were refused:", dict(Counter(site.refusals)), "\n")
            for day in ("d1", "d4") if options.only in (None, "slips") else ():
                draws = min(options.draws, 6)
                rows = ((slip, f"{100 * a:.1f}", f"{100 * b:.1f}", n) for slip, a, b, n in slips(site, day, draws))
                print_markdown([f"others named on {day}, %", "without", "with", f"refused of {draws}"], rows)


if __name__ == "__main__":
    main()
