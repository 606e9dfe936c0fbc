"""`gaitwatch enrol`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gaitwatch.cli.options import Aspect, ExitCode, Fps, InputKind, Rotate, Source, Speed, given
from gaitwatch.cli.output import print_table, progress_bar
from gaitwatch.cli.remote import Remote, remote
from gaitwatch.errors import InputError
from gaitwatch.inputs import Input, RecordingKind

if TYPE_CHECKING:
    from gaitwatch.client.bulk import FileReport
    from gaitwatch.video.collection import Recording

USAGE = "Use `gaitwatch enrol SUBJECT CLIP...`, or name a folder with a folder for each person."


@remote
def enrol(
    service: Remote,
    subject: Annotated[str, Argument(metavar="SUBJECT_OR_FOLDER", help="An id; or a folder of per-person folders.")],
    clips: Annotated[list[Path] | None, Argument(exists=True, help="The subject's videos, zips or folders.")] = None,
    name: Annotated[str | None, Option(help="The subject's name.")] = None,
    track: Annotated[int | None, Option(help="The walker to take from a clip with several.")] = None,
    source: Source = None,
    force: Annotated[bool, Option("--force", help="Store walks that would be refused as someone else's.")] = False,
    kind: InputKind = Input.VIDEO,
    fps: Fps = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
    jobs: Annotated[int, Option(min=1, max=32, help="Files sent at once.")] = 4,
) -> None:
    """Enrol one subject, or a whole folder. Run it again to go on where it stopped."""
    from gaitwatch.client.bulk import enrol_all

    if not clips and (name or track is not None):
        raise typer.BadParameter("--name and --track are for one subject's clips.")
    recording_kind = RecordingKind(kind)
    recordings, passed_over = (
        _of_one(subject, clips, recording_kind) if clips else _of_many(Path(subject), recording_kind)
    )
    corrections = given(aspect=aspect, speed=speed, rotate=rotate)
    with progress_bar() as bar:
        task = bar.add_task("Enrolling", total=len(recordings))
        reports = enrol_all(
            service.client,
            recordings,
            kind,
            fps,
            track,
            jobs,
            lambda _: bar.advance(task),
            source,
            force,
            **corrections,
        )
    if name and any(report.outcome != "failed" for report in reports):
        service.client.rename_subject(subject, name)
    reports += passed_over
    service.show(reports, lambda: _print(reports))
    if any(report.outcome == "failed" for report in reports):
        raise typer.Exit(ExitCode.FAILED)


def _of_one(
    subject: str, clips: list[Path], recording_kind: RecordingKind
) -> tuple[list["Recording"], list["FileReport"]]:
    from gaitwatch.video.collection import MIN_LOOSE_FRAMES, Recording, recordings_in

    found = {
        clip: list(recordings_in(clip, recording_kind, MIN_LOOSE_FRAMES)) if clip.is_dir() else [clip] for clip in clips
    }
    recordings = [Recording(subject, path.name, path) for paths in found.values() for path in paths]
    return recordings, [_empty(subject, clip) for clip, paths in found.items() if not paths]


def _of_many(folder: Path, recording_kind: RecordingKind) -> tuple[list["Recording"], list["FileReport"]]:
    from gaitwatch.video.collection import discover, folders_in, loose_in

    if not folder.is_dir() or not (people := folders_in(folder)):
        raise InputError("no_recordings", f"{folder} is not a folder of per-person folders. {USAGE}")
    recordings = discover(folder, recording_kind)
    recorded = {recording.subject for recording in recordings}
    empty = [_empty(person.name, person) for person in people if person.name not in recorded]
    loose = [_failed("", path, "no_subject", "It is in nobody's folder.") for path in loose_in(folder)]
    return recordings, empty + loose


def _empty(subject: str, folder: Path) -> "FileReport":
    return _failed(subject, folder, "no_recordings", "The folder holds no recording.")


def _failed(subject: str, path: Path, code: str, note: str) -> "FileReport":
    from gaitwatch.client.bulk import FileReport

    return FileReport(subject=subject, file=str(path), outcome="failed", code=code, notes=[note])


def _print(reports: list["FileReport"]) -> None:
    rows = ((each.subject, each.file, each.outcome, each.walks, " ".join(each.notes)) for each in reports)
    print_table(("subject", "file", "outcome", "walks", "notes"), rows)
    print(", ".join(f"{outcome}: {count}" for outcome, count in Counter(each.outcome for each in reports).items()))
