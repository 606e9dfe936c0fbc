"""The `gaitwatch` command."""

import sys

import typer

from gaitwatch.cli import (
    calibration_people,
    cameras,
    data,
    demo,
    enrol,
    evaluate,
    events,
    inspect,
    keys,
    recognise,
    serve,
    site,
    subjects,
    teaching,
)
from gaitwatch.cli import webhooks as hooks
from gaitwatch.cli.features import features
from gaitwatch.cli.options import ExitCode
from gaitwatch.cli.output import plain
from gaitwatch.cli.search import search
from gaitwatch.errors import ForbiddenError, GaitwatchError, OutageError

RUN = "Run"
USE = "Use a service"
MANAGE = "Manage a service"
DATA = "Stored data"
ALONE = "Without a service"
COMMANDS = {
    RUN: (serve.serve, demo.demo, serve.worker),
    USE: (enrol.enrol, recognise.identify, recognise.verify, events.events, events.review, teaching.teach),
    MANAGE: (site.status, site.pause, site.resume, site.calibration, teaching.coverage, site.erase_source, site.audit),
    DATA: (data.backup, data.restore, data.move, data.rotate_key, data.reset_admin_key),
    ALONE: (search, inspect.inspect, features, evaluate.evaluate, demo.samples),
}
GROUPS = {
    "subjects": subjects.app,
    "cameras": cameras.app,
    "keys": keys.app,
    "webhooks": hooks.app,
    "unnamed": teaching.app,
    "calibration-people": calibration_people.app,
}

app = typer.Typer(
    help="Tells who is walking past a fixed camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
for name, group in GROUPS.items():
    app.add_typer(group, name=name, rich_help_panel=MANAGE)


def main() -> None:
    try:
        app()
    except Exception as error:
        print(f"gaitwatch: {plain(_explained(error))}", file=sys.stderr)
        sys.exit(_exit_code(error))


def _exit_code(error: Exception) -> ExitCode:
    match error:
        case OutageError():
            return ExitCode.UNAVAILABLE
        case ForbiddenError():
            return ExitCode.FORBIDDEN
    return ExitCode.FAILED


def _explained(error: Exception) -> str:
    """Raises again what is no fault of the input."""
    from pydantic import ValidationError

    from gaitwatch.schema.faults import faults_by_field, in_one_line

    match error:
        case GaitwatchError():
            return error.message
        case OSError():
            return f"{error.strerror or error}: {error.filename or ''}".rstrip(": ")
        case ValidationError():
            return f"A value is wrong. {in_one_line(faults_by_field(error.errors()))}"
    raise error
