"""`gaitwatch teach`, `gaitwatch unnamed` and `gaitwatch coverage`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gaitwatch.cli.output import plain, print_enrolment, print_table
from gaitwatch.cli.remote import Remote, group, remote

if TYPE_CHECKING:
    from gaitwatch.client import Client
    from gaitwatch.schema.teaching import Coverage, UnnamedWalks, WalkGroup

app = group("Look at the unnamed walks that cameras keep, and dismiss them.")

Events = Annotated[list[int], Argument(help="Events' ids.")]


@remote
def teach(
    service: Remote,
    subject: str,
    events: Events,
    force: Annotated[bool, Option("--force", help="Store walks that would be refused as someone else's.")] = False,
) -> None:
    """Add events' kept walks to a subject, who is created if new."""
    enrolment = service.client.teach(subject, events, force)
    service.show(enrolment, lambda: print_enrolment(enrolment))


@remote
def coverage(service: Remote, days: Annotated[int, Option(min=1, max=90)] = 14) -> None:
    """Show who has walks from which camera, and the share of walks named each day."""
    report = service.client.coverage(days)
    service.show(report, lambda: _print_coverage(report, service.client))


@app.command("list")
@remote
def list_unnamed(service: Remote, camera: str | None = None) -> None:
    """Show them in groups, each with its likeliest subject."""
    unnamed = service.client.unnamed_walks(camera)
    service.show(unnamed, lambda: _print_groups(unnamed))


@app.command()
@remote
def dismiss(service: Remote, events: Events) -> None:
    """Have these events' walks erased in ten minutes."""
    service.client.dismiss_walks(events)


@app.command()
@remote
def undo(service: Remote, events: Events) -> None:
    """Take back `teach` or `dismiss`, within ten minutes."""
    service.client.undo_teaching(events)


def _print_groups(unnamed: "UnnamedWalks") -> None:
    def row(walks: "WalkGroup") -> tuple[object, ...]:
        ids = " ".join(str(event.id) for event in walks.events)
        lead = next(iter(walks.combined.candidates), None)
        return (
            walks.camera,
            walks.events[0].time,
            ids,
            lead and lead.subject,
            lead and lead.name,
            walks.combined.strength,
        )

    print_table(("camera", "latest", "events", "likeliest", "name", "strength"), map(row, unnamed.groups))
    print(f"waiting: {unnamed.waiting}")


def _print_coverage(report: "Coverage", client: "Client") -> None:
    cameras = [each.camera for each in report.cameras]
    rows = ((each.id, each.name, *(each.sources.get(camera, 0) for camera in cameras)) for each in client.subjects())
    print_table(("subject", "name", *map(plain, cameras)), rows)
    days = (
        (each.camera, day.day, day.walks, f"{day.named / day.walks:.0%}")
        for each in report.cameras
        for day in each.days
        if day.walks
    )
    print()
    print_table(("camera", "day", "walks", "named"), days)
