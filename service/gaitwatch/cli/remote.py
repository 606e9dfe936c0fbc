"""What every command against a running service has: --server, --key and --json."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from gaitwatch.cli.options import AsJson
from gaitwatch.errors import ForbiddenError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from gaitwatch.client import Client

DEFAULT_SERVER = "http://127.0.0.1:8000"

Server = Annotated[str, Option(envvar="GAITWATCH_SERVER", help="The service's address.")]
Key = Annotated[
    str, Option(envvar=["GAITWATCH_KEY", "GAITWATCH_ADMIN_KEY"], show_default=False, help="Best given by a variable.")
]
CaFile = Annotated[Path | None, Option(envvar="GAITWATCH_CA_FILE", exists=True, help="A certificate to trust.")]
SHARED = {"as_json": (AsJson, False), "server": (Server, DEFAULT_SERVER), "key": (Key, ""), "ca_file": (CaFile, None)}


@dataclass(frozen=True)
class Remote:
    """A command's client, and how to print its answers."""

    client: "Client"
    as_json: bool

    def show(self, answer: "BaseModel | Sequence[BaseModel]", for_people: Callable[[], object]) -> None:
        if not self.as_json:
            for_people()
        elif isinstance(answer, Sequence):
            print(f'{{"items":[{",".join(item.model_dump_json() for item in answer)}]}}')
        else:
            print(answer.model_dump_json())


def remote(command: Callable[..., None]) -> Callable[..., None]:
    """Swaps a command's first parameter, a `Remote`, for the shared options."""

    @wraps(command)
    def connected(*, as_json: bool, server: str, key: str, ca_file: Path | None, **own: Any) -> None:
        from gaitwatch.client import Client

        if not key.strip():
            raise ForbiddenError("unauthorized", "There is no key. Set GAITWATCH_KEY to one of the service's API keys.")
        with Client(server, key, ca_file) as client:
            command(Remote(client, as_json), **own)

    _, *own = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in SHARED.items()
    ]
    connected.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    connected.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
    return connected


class _ListingGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        names_command = args and (not args[0].startswith("-") or args[0] == "--help")
        return super().parse_args(ctx, args if names_command else ["list", *args])


def group(text: str) -> typer.Typer:
    """Without a command, it lists."""
    return typer.Typer(cls=_ListingGroup, help=text)
