"""`gaitwatch events` and `gaitwatch review`."""

from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from gaitwatch.cli.options import given
from gaitwatch.cli.output import plain, print_fields
from gaitwatch.cli.remote import Remote, remote
from gaitwatch.recognition.decision import Verdict

COLUMNS = ("id", "time", "camera", "decision", "subject", "name", "score", "review")
LATEST = 20

Moment = Annotated[str | None, Option(help="As 2027-01-31 or 2027-01-31T08:00; local time unless it has an offset.")]


@remote
def events(
    service: Remote,
    camera: str | None = None,
    subject: str | None = None,
    decision: Verdict | None = None,
    since: Moment = None,
    until: Moment = None,
    limit: Annotated[int | None, Option(min=1, help="The latest 20 unless set. Ends a --follow.")] = None,
    follow: Annotated[bool, Option("--follow", "-f", help="Print each new one; with --json, one a line.")] = False,
    csv: Annotated[Path | None, Option(dir_okay=False, help="Save all that pass the filters in this file.")] = None,
) -> None:
    """Show what the cameras have seen."""
    from gaitwatch.schema.events import Event, EventFilter

    if follow and (csv or since or until):
        raise typer.BadParameter("--follow starts from now, and goes without --csv, --since and --until.")
    wanted = EventFilter(
        **given(camera=camera, subject=subject, decision=decision), since=local_time(since), until=local_time(until)
    )
    if follow:
        walks = (each for each in service.client.follow(camera, subject) if isinstance(each, Event) and each.final)
        for event in islice((each for each in walks if decision in (None, each.decision)), limit):
            line = "  ".join(plain(getattr(event, column)) for column in COLUMNS).rstrip()
            print(event.model_dump_json() if service.as_json else line, flush=True)
    elif csv:
        chunks = service.client.events_csv(wanted)
        first = next(chunks)  # a refusal must not empty the file
        with csv.open("wb") as file:
            file.writelines(chain([first], chunks))
    else:
        latest = list(islice(service.client.events(wanted, newest_first=True), limit or LATEST))[::-1]
        service.show(latest, lambda: print_fields(latest, *COLUMNS))


@remote
def review(service: Remote, event: int, verdict: Literal["confirmed", "rejected"]) -> None:
    """Confirm or reject a match."""
    reviewed = service.client.review(event, verdict)
    service.show(reviewed, lambda: print_fields([reviewed], *COLUMNS))


def local_time(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone() if text else None
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a time. Write it as 2027-01-31 or 2027-01-31T08:00.") from None
