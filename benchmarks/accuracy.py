"""Every method on every protocol that it applies to: python -m benchmarks.accuracy [--method M] [--protocol P]"""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import fmean

from gaitwatch.evaluation.methods import METHODS
from gaitwatch.evaluation.summary import Summary
from gaitwatch.inputs import SegmenterName
from harness.accuracy import Results, measure
from harness.protocols import PROTOCOLS


def print_markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([headings, ["---"] * len(headings)], rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def print_rank1(results: Results, methods: Iterable[str]) -> None:
    headings = [f"{name} {' / '.join(next(iter(found.values())))}" for name, found in results.items()]
    cells = {
        method: [
            " / ".join(f"{100 * each.rank1:.0f}" for each in found.get(method, {}).values())
            for found in results.values()
        ]
        for method in methods
    }
    print_markdown(["rank-1, %", *headings], ([method, *row] for method, row in cells.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", action="append", choices=METHODS)
    parser.add_argument("--protocol", action="append", choices=PROTOCOLS)
    parser.add_argument("--segmenter", type=SegmenterName, default=SegmenterName.DEFAULT, choices=list(SegmenterName))
    options = parser.parse_args()
    methods = {name: METHODS[name] for name in options.method or METHODS}
    results = measure(options.protocol or PROTOCOLS, methods, options.segmenter)
    print_rank1(results, methods)

    def costs(conditions: Mapping[str, Summary]) -> str:
        eer, times = (
            [each.eer for each in conditions.values()],
            [each.ms_per_probe or 0 for each in conditions.values()],
        )
        return f"{100 * fmean(eer):.1f}, {fmean(times):.2f}" if conditions else ""

    rows = ([method, *(costs(found.get(method, {})) for found in results.values())] for method in methods)
    print_markdown(["mean EER %, ms per probe", *results], rows)


if __name__ == "__main__":
    main()
