"""`gaitwatch subjects`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gaitwatch.cli.options import Yes
from gaitwatch.cli.output import plain, print_fields, print_table
from gaitwatch.cli.remote import Remote, group, remote
from gaitwatch.runtime.files import owner_only

if TYPE_CHECKING:
    from gaitwatch.schema.subjects import SubjectReport

app = group("List, rename, export and erase subjects.")


@app.command("list")
@remote
def list_subjects(service: Remote, search: Annotated[str | None, Option(help="Part of an id or name.")] = None) -> None:
    """Show everyone who is enrolled."""
    subjects = list(service.client.subjects(search))
    service.show(subjects, lambda: _print(*subjects))


@app.command()
@remote
def show(service: Remote, subject: str) -> None:
    """Show one subject."""
    found = service.client.subject(subject)
    service.show(found, lambda: _print(found))


@app.command()
@remote
def walks(service: Remote, subject: str) -> None:
    """Show a subject's enrolled walks."""
    found = service.client.walks(subject)
    service.show(found, lambda: print_fields(found, "id", "created_at", "source", "view", "cycles", "quality", "doubt"))


@app.command()
@remote
def rename(service: Remote, subject: str, name: str) -> None:
    """Set the name that is shown beside the id."""
    renamed = service.client.rename_subject(subject, name or None)
    service.show(renamed, lambda: _print(renamed))


@app.command()
@remote
def export(service: Remote, subject: str, zip_file: Path) -> None:
    """Save all that is held on a subject. The zip is not encrypted."""
    package = service.client.export_subject(subject)
    with open(zip_file, "xb", opener=owner_only) as file:
        file.write(package)


@app.command()
@remote
def delete(
    service: Remote,
    subject: str,
    walk: Annotated[str | None, Option(help="Erase only the walk with this id.")] = None,
    yes: Yes = False,
) -> None:
    """Erase a subject, with their walks and events."""
    service.client.subject(subject)
    if not yes:
        typer.confirm(f"Erase {'this walk of ' if walk else ''}{plain(subject)} for good?", abort=True, err=True)
    if walk is None:
        service.client.delete_subject(subject)
    else:
        service.client.delete_walk(subject, walk)


def _print(*subjects: "SubjectReport") -> None:
    def views(subject: "SubjectReport") -> str:
        return ", ".join(f"{count} {view}" for view, count in subject.views.items() if count)

    print_table(
        ("id", "name", "walks", "advice"), ((each.id, each.name, views(each), each.advice) for each in subjects)
    )
