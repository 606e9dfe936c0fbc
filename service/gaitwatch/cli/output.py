"""Tables and progress bars. Users' text is shown as text: no markup, and no terminal codes."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

    from gaitwatch.schema.subjects import Enrolment

RICH_ROWS = 200  # laying out a longer table takes seconds


def plain(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M:%S")
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    cells = [[plain(cell) for cell in row] for row in rows]
    if sys.stdout.isatty() and len(cells) <= RICH_ROWS:
        return _print_wrapped(headings, cells)
    lines = [list(headings), *cells]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )
    return None


def print_fields(items: Iterable[object], *fields: str) -> None:
    print_table(fields, ([getattr(item, field) for field in fields] for item in items))


def print_enrolment(enrolment: "Enrolment") -> None:
    added = sum(not walk.duplicate for walk in enrolment.walks)
    print(f"{plain(enrolment.id)}: walks added: {added}, in all: {enrolment.walk_count}")
    for warning in enrolment.warnings:
        print(plain(f"{warning.file}: {warning.advice}"))


def progress_bar() -> "Progress":
    """On standard error, and only at a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def _print_wrapped(headings: Sequence[str], cells: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=box.SIMPLE_HEAD, show_edge=False)
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)
