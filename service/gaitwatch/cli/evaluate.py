"""`gaitwatch evaluate`."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaitwatch.cli.options import AsJson, Fps
from gaitwatch.cli.output import plain, print_table
from gaitwatch.errors import InputError
from gaitwatch.inputs import RecordingKind, SegmenterName


def evaluate(
    folder: Annotated[Path, Argument(exists=True, file_okay=False, help="Holds <subject>/<recording>.")],
    recording_kind: Annotated[RecordingKind, Option("--input", help="What the recordings are.")] = RecordingKind.VIDEO,
    method: Annotated[list[str] | None, Option(help="default, elda-svm, kfda-nn, … or all. Repeatable.")] = None,
    enrol: Annotated[list[str] | None, Option(help="A glob of the recordings to enrol. Repeatable.")] = None,
    probe: Annotated[list[str] | None, Option(help="A glob of probes; each is a condition. Repeatable.")] = None,
    k_of_n: Annotated[int | None, Option(min=1, help="Enrol every choice of this many recordings.")] = None,
    only: Annotated[str, Option(help="A glob that narrows the recordings before they are split.")] = "*",
    sources: Annotated[bool, Option("--sources", help="Each --probe has its own camera, as has --enrol.")] = False,
    across_views: Annotated[bool, Option("--cross-view", help="Enrol each view in turn; probe the others.")] = False,
    segmenter: Annotated[SegmenterName, Option(help="Cut video with a paper's subtraction.")] = SegmenterName.DEFAULT,
    fps: Fps = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, Option(dir_okay=False, help="Write a report with plots and images.")] = None,
    scores: Annotated[Path | None, Option(dir_okay=False, help="Write each probe's scores, as JSON Lines.")] = None,
) -> None:
    """Measure recognition on your own footage. Without --enrol or --k-of-n, each walk is left out in turn."""
    from gaitwatch.evaluation import cross_view, experiment, report, splits
    from gaitwatch.evaluation.recordings import ReadOptions
    from gaitwatch.evaluation.summary import summarise
    from gaitwatch.video.collection import discover
    from gaitwatch.video.masks import holds_images
    from gaitwatch.video.pickles import refuse_pickle

    if ((probe or sources) and not enrol) or (enrol and k_of_n):
        raise InputError("bad_split", "Split in one way: --enrol with --probe, or --k-of-n, or neither.")
    if across_views and not enrol:
        raise InputError("bad_split", "--cross-view needs --enrol.")
    for output in filter(None, (html, scores)):
        if not output.parent.is_dir():
            raise InputError("bad_output", f"There is no folder {output.parent} for {output.name}.")
    methods = experiment.choose_methods(
        [name for each in method or ["default"] for name in each.split(",")], recording_kind
    )
    if not (discovered := discover(folder, recording_kind)):
        hint = "If the files are finished energy images, add --input energy."
        raise InputError("no_recordings", f"{folder} holds no <subject>/<recording>. {hint}")
    recordings = splits.matching(discovered, only)
    if fps and not all(holds_images(each.path) for each in recordings):
        print("--fps is for folders and zips of images. Videos are read at their own rate.", file=sys.stderr)
    if all(each.path.suffix == ".pkl" for each in recordings):
        refuse_pickle(recordings[0].path)
    if enrol:
        (split,) = (replace(each, sources=sources) for each in splits.by_globs(recordings, enrol, probe or []))
        chosen = cross_view.by_view(split) if across_views else [split]
    else:
        chosen = splits.every_k_of_n(recordings, k_of_n) if k_of_n else splits.leave_one_out(recordings)
    described = experiment.describe_all(chosen, ReadOptions(recording_kind, segmenter, fps), methods.values())
    failures = {f"{each.subject}/{each.name}": found.failure for each, found in described.items() if found.failure}
    for name, failure in failures.items():
        print(f"no walk in {name}: {failure}", file=sys.stderr)
    results = experiment.run(methods, chosen, described, open_set=not across_views)
    summaries = {name: summarise(trials) for name, trials in results.items()}
    views = {name: cross_view.summarise_views(trials.closed) for name, trials in results.items() if across_views}
    view_table = list(cross_view.table(views)) if views else []

    if scores:
        with scores.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in report.probe_scores(results))
    if html:
        html.write_text(report.html_report(folder.resolve().name, summaries, described, view_table), encoding="utf-8")
    if as_json:
        figures = {name: asdict(summary) for name, summary in summaries.items()}
        for name, conditions in views.items():
            figures[name]["cross_view"] = {condition: asdict(each) for condition, each in conditions.items()}
        first = next(iter(figures))
        print(json.dumps({"method": first, **figures[first], "methods": figures, "failures": failures}))
    elif view_table:
        print("Rank-1 % by the probe's view, without galleries of that view:")
        print_table([plain(heading) for heading in view_table[0]], view_table[1:])
    else:
        print_table(report.HEADINGS, report.table_rows(summaries))
