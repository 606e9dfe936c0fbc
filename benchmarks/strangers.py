"""Does the false-accept rate hold on real strangers? python -m benchmarks.strangers [--served] [--draws N]"""

import argparse
from collections.abc import Sequence
from statistics import fmean

import joblib

from benchmarks.accuracy import print_markdown
from gaitwatch.runtime.processes import use_one_core
from harness.footage import people, recordings
from harness.sites import opened_site
from harness.strangers import CASES, DRAWS, FARS, SIZES, Result, run_case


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
