"""The `gaitwatch` command."""

import sys

import typer

from gaitwatch.cli import calibration, cameras, demo, evaluate, inspect, serve
from gaitwatch.errors import InputError

app = typer.Typer(
    help="Tells who is walking past a fixed camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, demo.demo, inspect.inspect, evaluate.evaluate, calibration.calibration):
    app.command()(command)
app.add_typer(cameras.app, name="cameras")


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"gaitwatch: {error}")
    except OSError as error:
        sys.exit(f"gaitwatch: {error.strerror or error}: {error.filename or ''}".rstrip(": "))
