"""`gaitwatch search`."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gaitwatch.cli.options import AsJson, ExitCode
from gaitwatch.cli.output import plain, print_table, progress_bar
from gaitwatch.errors import InputError

if TYPE_CHECKING:
    from gaitwatch.search.footage import FileTrack, Progress
    from gaitwatch.search.result import SearchResult

Reference = Annotated[Path, Argument(exists=True, dir_okay=False, help="A video of the person to find.")]
IndexKey = Annotated[
    Path | None, Option(envvar="GAITWATCH_INDEX_KEY_FILE", dir_okay=False, help="The file with the index's key.")
]


def search(
    reference: Reference,
    paths: Annotated[list[Path], Argument(exists=True, help="Recordings, and folders of them.")],
    track: Annotated[list[int] | None, Option(help="The person's track in the reference. Repeatable.")] = None,
    same: Annotated[list[str] | None, Option(help="A hit's id, to add it to the reference. Repeatable.")] = None,
    index: Annotated[Path | None, Option(dir_okay=False, help="Keep the walks in this encrypted file.")] = None,
    index_key: IndexKey = None,
    report: Annotated[Path | None, Option(dir_okay=False, help="Write a report into this .html file.")] = None,
    clips: Annotated[Path | None, Option(file_okay=False, help="Cut the best hits into this folder.")] = None,
    top: Annotated[int, Option(min=1, help="How many hits to show, report and cut. --json gives all.")] = 10,
    workers: Annotated[int | None, Option(min=1, help="Processes: one for each core unless set.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find a person in recorded footage. Needs no service. Exits with 4 if there is no usable walk."""
    from gaitwatch.search.reference import SeveralPeopleError
    from gaitwatch.search.run import search_footage

    _check_outputs(paths, index, report, clips)
    try:
        with _progress() as progress:
            result = search_footage(
                reference,
                paths,
                track=track or (),
                same=same or (),
                index=index,
                index_key=index_key,
                workers=workers,
                progress=progress,
            )
    except SeveralPeopleError as error:
        _offer(error.tracks, report, as_json)
        raise
    except InputError as error:
        if error.code != "no_walk":
            raise
        print(f"gaitwatch: {plain(error.message)}", file=sys.stderr)
        raise typer.Exit(ExitCode.NO_WALK) from None

    _warn(result)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        _print(result, top)
    _hand_over(result, report, clips, top)
    if not result.hits:
        raise typer.Exit(ExitCode.NO_WALK)


def _check_outputs(paths: Sequence[Path], index: Path | None, report: Path | None, clips: Path | None) -> None:
    """Before the search, which may take hours."""
    if report and (report.suffix.lower() not in (".html", ".htm") or report == index):
        raise InputError("bad_output", "--report must name an .html file of its own.")
    if clips and any(clips.resolve().is_relative_to(path.resolve()) for path in paths):
        raise InputError("bad_output", "--clips must name a folder outside the footage, or its clips get searched.")
    for path in filter(None, (index, report, clips)):
        if not path.parent.is_dir():
            raise InputError("bad_output", f"There is no folder {path.parent} for {path.name}.")


@contextmanager
def _progress() -> "Iterator[Progress]":
    with progress_bar() as bar:
        bar.speed_estimate_period = float("inf")  # a part may take minutes
        task = bar.add_task("Reading the reference", total=None)

        def progress(stage: str, done: float, total: float) -> None:
            if not done:
                bar.reset(task)
            bar.update(task, description=stage, completed=done, total=total, refresh=True)

        yield progress


def _offer(tracks: "Sequence[FileTrack]", report: Path | None, as_json: bool) -> None:
    from gaitwatch.search.report import write_choices
    from gaitwatch.search.result import offset_text, track_fields

    if as_json:
        print(json.dumps({"tracks": [track_fields(track) for track in tracks]}))
    else:
        rows = []
        for track in tracks:
            first, last = track.walks[0].boxes[0][1], track.walks[-1].boxes[-1][1]
            way = f"{first.centre_x:.0f},{first.centre_y:.0f} to {last.centre_x:.0f},{last.centre_y:.0f}"
            rows.append([track.number, offset_text(track.start_s), offset_text(track.end_s), len(track.walks), way])
        print_table(("track", "start", "end", "walks", "pixels"), rows)
    if report:
        write_choices(tracks, report)
    print(f"{plain(report)} shows who is who." if report else "Add --report to see their pictures.", file=sys.stderr)


def _warn(result: "SearchResult") -> None:
    from gaitwatch.search.result import offset_text

    if result.index_was_outdated:
        print("The index was made with another version or model, so it was made again.", file=sys.stderr)
    for file in result.files:
        for problem in file.analysis.problems:
            since = f", from {offset_text(problem.start_s)}" if problem.start_s else ""
            print(plain(f"{file.path}{since}: {problem.message}"), file=sys.stderr)


def _print(result: "SearchResult", top: int) -> None:
    from gaitwatch.search.result import clock_text, offset_text

    rows = [
        [
            *(rank, hit.track.id, hit.track.file.path, offset_text(hit.walk.start_s)),
            *(clock_text(hit.track.file, hit.walk.start_s), f"{hit.score:.1f}"),
            *(hit.doubt or hit.stranger_chance, "" if hit.doubt else result.expected_by_chance(hit.stranger_chance)),
        ]
        for rank, hit in enumerate(result.leads[:top], 1)
    ]
    if rows:
        print_table(("hit", "id", "file", "offset", "time", "score", "stranger_chance", "expected_by_chance"), rows)
    print(*result.summary(), sep="\n")


def _hand_over(result: "SearchResult", report: Path | None, clips: Path | None, top: int) -> None:
    if report:
        from gaitwatch.search.report import write_report

        write_report(result, report, top)
    if clips:
        from gaitwatch.search.excerpts import write_clips

        write_clips(result.leads[:top], clips)
