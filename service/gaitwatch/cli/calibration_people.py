"""`gaitwatch calibration-people`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gaitwatch.cli.options import Fps, InputKind, Source, Yes
from gaitwatch.cli.output import plain, print_enrolment, print_fields
from gaitwatch.cli.remote import Remote, group, remote
from gaitwatch.inputs import DEFAULT_FPS, Input

app = group("Add, list and erase people who inform the thresholds, and are never named.")


@app.command("list")
@remote
def list_people(service: Remote) -> None:
    """Show the calibration people."""
    people = list(service.client.calibration_people())
    service.show(people, lambda: print_fields(people, "id", "name", "walk_count", "created_at"))


@app.command()
@remote
def add(
    service: Remote,
    person: str,
    clips: Annotated[list[Path], Argument(exists=True, help="Their videos, or zips or folders of images.")],
    source: Source = None,
    force: Annotated[bool, Option("--force", help="Store walks that would be refused as someone else's.")] = False,
    kind: InputKind = Input.VIDEO,
    fps: Fps = DEFAULT_FPS,
) -> None:
    """Add a person's walks, and the person if new."""
    enrolment = service.client.add_calibration_person(person, *clips, kind=kind, fps=fps, source=source, force=force)
    service.show(enrolment, lambda: print_enrolment(enrolment))


@app.command()
@remote
def delete(service: Remote, person: str, yes: Yes = False) -> None:
    """Erase a calibration person, with their walks."""
    if not yes:
        typer.confirm(f"Erase {plain(person)} for good?", abort=True, err=True)
    service.client.delete_calibration_person(person)
