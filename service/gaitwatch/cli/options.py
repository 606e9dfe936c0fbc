"""Options and output that several commands share."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import Option

from gaitwatch.inputs import Input

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
InputKind = Annotated[Input, Option("--input", help="silhouettes, if the frames are already masks.")]
Fps = Annotated[float, Option(min=1, max=240, help="The frame rate of image folders and zips.")]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)
