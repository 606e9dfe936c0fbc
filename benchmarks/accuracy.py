"""Every method on every protocol that it applies to: python -m benchmarks.accuracy [--method M] [--protocol P]"""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import fmean

from gaitwatch.evaluation import experiment
from gaitwatch.evaluation.methods import METHODS, Method
from gaitwatch.evaluation.recordings import ReadOptions
from gaitwatch.evaluation.summary import Summary, summarise
from gaitwatch.inputs import RecordingKind, Segmenter
from harness.protocols import PROTOCOLS

Results = dict[str, dict[str, dict[str, Summary]]]  # by protocol, method and condition


def measure(
    protocols: Iterable[str], methods: Mapping[str, Method], segmenter: Segmenter = Segmenter.DEFAULT
) -> Results:
    splits = {name: PROTOCOLS[name].splits() for name in protocols}
    results: Results = {}
    for recording_kind in RecordingKind:
        own = {name: each for name, each in splits.items() if PROTOCOLS[name].recording_kind is recording_kind}
        usable = {name: each for name, each in methods.items() if each.applies_to(recording_kind)}
        everything = [split for each in own.values() for split in each]
        described = experiment.describe_all(everything, ReadOptions(recording_kind, segmenter), usable.values())
        for name, each in own.items():
            summaries = {m: summarise(t) for m, t in experiment.run(usable, each, described, open_set=False).items()}
            results[name] = {m: s.conditions or {next(iter(each[0].probes)): s} for m, s in summaries.items()}
    return results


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
    parser.add_argument("--segmenter", type=Segmenter, default=Segmenter.DEFAULT, choices=list(Segmenter))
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
