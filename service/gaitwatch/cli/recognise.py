"""`gaitwatch identify` and `gaitwatch verify`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gaitwatch.cli.options import Clip, ExitCode, Far, Fps, InputKind
from gaitwatch.cli.output import print_fields, print_table, progress_bar
from gaitwatch.cli.remote import Remote, remote
from gaitwatch.inputs import DEFAULT_FPS, Input

if TYPE_CHECKING:
    from gaitwatch.schema.walks import Identification


@remote
def identify(
    service: Remote,
    clip: Clip,
    far: Far = None,
    top: Annotated[int, Option(help="Candidates for each walk.")] = 3,
    kind: InputKind = Input.VIDEO,
    fps: Fps = DEFAULT_FPS,
) -> None:
    """Who walks in a clip? Exits with 3 if nobody matches, and 4 if there is no usable walk."""
    with _sending() as progress:
        found = service.client.identify(clip, far, top, kind, fps, progress)
    service.show(found, lambda: _print(found))
    _exit(found)


@remote
def verify(
    service: Remote, subject: str, clip: Clip, far: Far = None, kind: InputKind = Input.VIDEO, fps: Fps = DEFAULT_FPS
) -> None:
    """Does this subject walk in a clip? Exits with 3 if not, and 4 if there is no usable walk."""
    with _sending() as progress:
        found = service.client.verify(subject, clip, far, kind, fps, progress)
    service.show(found, lambda: _print(found, "Verified." if found.verified else "Not verified."))
    _exit(found)


@contextmanager
def _sending() -> Iterator[Callable[[int, int], None]]:
    with progress_bar() as bar:
        task = bar.add_task("Sending", total=None)

        def progress(sent: int, total: int) -> None:
            bar.update(task, completed=sent, total=total, visible=sent < total)
            if sent == total:
                bar.add_task("Analysing", total=None)

        yield progress


def _print(found: "Identification", verdict: str | None = None) -> None:
    columns = ("start_s", "end_s", "decision", "subject", "score", "threshold")
    rows = [
        [
            *(getattr(walk, column) for column in columns),
            ", ".join(f"{each.subject} ({each.score:.2f})" for each in walk.candidates),
            walk.advice,
        ]
        for walk in found.walks
    ]
    if rows:
        print_table((*columns, "candidates", "notes"), rows)
    if found.skipped:
        print("Skipped:")
        print_fields(found.skipped, "start_s", "end_s", "reason", "advice")
    if verdict:
        print(verdict)


def _exit(found: "Identification") -> None:
    if not any(walk.subject for walk in found.walks):
        raise typer.Exit(ExitCode.NO_MATCH if found.walks else ExitCode.NO_WALK)
