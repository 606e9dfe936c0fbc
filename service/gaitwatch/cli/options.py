"""Options and exit codes that several commands share."""

from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gaitwatch.inputs import ASPECT_HELP, ROTATE_HELP, SPEED_HELP, Input

if TYPE_CHECKING:
    from gaitwatch.settings import Settings

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Clip = Annotated[Path, Argument(exists=True, help="A video, or a zip or folder of images.")]
InputKind = Annotated[Input, Option("--input", help="silhouettes, if the frames are already masks.")]
Fps = Annotated[float | None, Option(min=1, max=240, help="The frame rate of image folders and zips: 25 unless set.")]
Aspect = Annotated[float | None, Option(help=ASPECT_HELP)]
Speed = Annotated[float | None, Option(help=SPEED_HELP)]
Rotate = Annotated[int | None, Option(help=ROTATE_HELP)]
Far = Annotated[float | None, Option(help="The false-accept rate, as a fraction: 0.01 unless set.")]
Source = Annotated[str | None, Option(help="Which camera filmed it: any label, or a live camera's id.")]
DataDir = Annotated[Path | None, Option(help="Where everything is stored: ./gaitwatch-data unless set.")]
MediaDir = Annotated[Path | None, Option(help="Files here may be cameras: DATA_DIR/media unless set.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]


class ExitCode(IntEnum):
    """2 is a wrong use of the command."""

    FAILED = 1
    NO_MATCH = 3
    NO_WALK = 4
    UNAVAILABLE = 5
    FORBIDDEN = 6


def settings(**options: Any) -> "Settings":
    from gaitwatch.settings import Settings

    return Settings(**given(**options))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
