"""Runs evaluation methods on the public protocols."""

from collections.abc import Iterable, Mapping

from gaitwatch.evaluation import experiment
from gaitwatch.evaluation.methods import Method
from gaitwatch.evaluation.recordings import ReadOptions
from gaitwatch.evaluation.summary import Summary, summarise
from gaitwatch.inputs import RecordingKind, SegmenterName
from harness.protocols import PROTOCOLS

Results = dict[str, dict[str, dict[str, Summary]]]  # by protocol, method and condition


def measure(
    protocols: Iterable[str], methods: Mapping[str, Method], segmenter: SegmenterName = SegmenterName.DEFAULT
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
