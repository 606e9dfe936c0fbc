"""`gaitwatch identify` and `gaitwatch verify`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gaitwatch.cli.options import Aspect, ExitCode, Far, Fps, InputKind, Rotate, Source, Speed
from gaitwatch.cli.output import plain, print_fields, print_table, progress_bar
from gaitwatch.cli.remote import Remote, remote
from gaitwatch.errors import ConflictError, ForbiddenError, InputError, OutageError
from gaitwatch.inputs import Input, RecordingKind

if TYPE_CHECKING:
    from gaitwatch.schema.walks import DecisionReport, Identification

Clips = Annotated[list[Path], Argument(exists=True, help="A video, a folder of videos, or a zip or folder of images.")]
SamePerson = Annotated[bool, Option("--same-person", help="Add up all the walks, in one clip or several.")]


@remote
def identify(
    service: Remote,
    clips: Clips,
    far: Far = None,
    top: Annotated[int, Option(help="Candidates for each walk.")] = 3,
    source: Source = None,
    same_person: SamePerson = False,
    kind: InputKind = Input.VIDEO,
    fps: Fps = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
) -> None:
    """Who walks in a clip, or a folder of them? Exits with 3 if nobody matches, and 4 if there is no usable walk."""
    _check_count(clips, same_person)
    named, clips = clips, _recordings(clips, kind)
    if clips != named and not same_person:
        identify_one = partial(service.client.identify, far=far, top=top, kind=kind, fps=fps, source=source)
        _identify_each(service, clips, partial(identify_one, aspect=aspect, speed=speed, rotate=rotate))
        return
    with _sending() as progress:
        found = service.client.identify(
            clips, far, top, kind, fps, progress, source, same_person, aspect, speed, rotate
        )
    service.show(found, lambda: _print(found))
    _exit(found)


@remote
def verify(
    service: Remote,
    subject: str,
    clips: Clips,
    far: Far = None,
    source: Source = None,
    same_person: SamePerson = False,
    kind: InputKind = Input.VIDEO,
    fps: Fps = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
) -> None:
    """Does this subject walk in a clip? Exits with 3 if not, and 4 if there is no usable walk."""
    clips = _recordings(clips, kind)
    _check_count(clips, same_person)
    with _sending() as progress:
        found = service.client.verify(
            subject, clips, far, kind, fps, progress, source, same_person, aspect, speed, rotate
        )
    service.show(found, lambda: _print(found, "Verified." if found.verified else "Not verified."))
    _exit(found)


def _recordings(paths: list[Path], kind: Input) -> list[Path]:
    from gaitwatch.video.collection import recordings_among

    return recordings_among(paths, RecordingKind(kind))


def _identify_each(service: Remote, clips: list[Path], identify: "Callable[[Path], Identification]") -> None:
    """Sends the clips one by one, and gives one answer for them all. A bad file fails alone."""
    from gaitwatch.schema.walks import Identification

    answers = {}
    with progress_bar() as bar:
        for clip in bar.track(clips, description="Analysing"):
            try:
                answers[clip] = identify(clip)
            except (OutageError, ForbiddenError, ConflictError):
                raise
            except (InputError, OSError) as error:
                print(plain(f"{clip}: {str(error).removeprefix(f'{clip.name}: ')}"), file=sys.stderr)
    found = Identification(walks=[], skipped=[])
    for clip, answer in answers.items():
        found.walks.extend(walk.model_copy(update={"file": plain(clip)}) for walk in answer.walks)
        found.skipped.extend(each.model_copy(update={"file": plain(clip)}) for each in answer.skipped)
    service.show(found, lambda: _print_each(answers))
    if len(answers) < len(clips):
        raise typer.Exit(ExitCode.FAILED)
    _exit(found)


def _check_count(clips: list[Path], same_person: bool) -> None:
    if len(clips) > 1 and not same_person:
        raise typer.BadParameter("Name one clip, or several of one person with --same-person.")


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
    rows = [[walk.start_s, walk.end_s, *_cells(walk)] for walk in found.walks]
    if rows and found.combined:
        rows.append(["all", "", *_cells(found.combined)])
    if rows:
        print_table(("start_s", "end_s", "decision", "subject", "score", "threshold", "candidates", "notes"), rows)
    if found.skipped:
        print("Skipped:")
        print_fields(found.skipped, "start_s", "end_s", "reason", "advice")
    for notice in found.notices:
        print(plain(f"{notice.file}: {notice.advice}"))
    if verdict:
        print(verdict)


def _print_each(answers: "dict[Path, Identification]") -> None:
    for clip, answer in answers.items():
        print(f"{plain(clip)}:")
        _print(answer)


def _cells(report: "DecisionReport") -> list[object]:
    candidates = ", ".join(f"{each.subject} ({each.score:.2f})" for each in report.candidates)
    notes = " ".join(filter(None, (report.strength, report.advice)))
    return [report.decision, report.subject, report.score, report.threshold, candidates, notes]


def _exit(found: "Identification") -> None:
    if not any(each.subject for each in ([found.combined] if found.combined else found.walks)):
        raise typer.Exit(ExitCode.NO_MATCH if found.walks else ExitCode.NO_WALK)
