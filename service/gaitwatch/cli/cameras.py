"""`gaitwatch cameras`."""

import json
import os
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer
from typer import Argument, Context, Option

from gaitwatch.cli.options import AsJson, print_table
from gaitwatch.cli.remote import DEFAULT_SERVER, Key, Remote, Server
from gaitwatch.errors import InputError

app = typer.Typer(help="Manage the cameras of a running service.", no_args_is_help=True)

# A password is never an argument, because arguments show in the process list.
Username = Annotated[str | None, Option(help="The password is asked for, or read from GAITWATCH_CAMERA_PASSWORD.")]
Url = Annotated[str, Argument(help="rtsp(s)://, http(s):// for MJPEG, or a file in the media folder.")]
Transport = Annotated[str | None, Option(help="tcp, the default, or udp.")]
Far = Annotated[float | None, Option(help="The false-accept rate: 0.01 unless set.")]
Loop = Annotated[bool | None, Option(help="Replay a file for ever.")]
Zones = Annotated[list[str] | None, Option(help='Corners as fractions, "0,0 0.5,0 0.5,1"; "" for none. Repeatable.')]
COLUMNS = ("id", "state", "fps", "lag_s", "people", "walks", "false_matches_per_day")


@app.callback()
def connect(context: Context, server: Server = DEFAULT_SERVER, key: Key = "") -> None:
    context.obj = Remote(server, key)


@app.command("list")
def list_cameras(context: Context, as_json: AsJson = False) -> None:
    """Show each camera's status."""
    page = context.obj.call("GET", "/cameras")
    if as_json:
        print(json.dumps(page))
    else:
        _show(*page["items"])


@app.command()
def add(
    context: Context,
    camera: str,
    url: Url,
    username: Username = None,
    transport: Transport = None,
    far: Far = None,
    loop: Loop = None,
    watch: Zones = None,
    ignore: Zones = None,
) -> None:
    """Save a camera and start watching it."""
    body = _body(username, id=camera, url=url, transport=transport, far=far, loop=loop, watch=watch, ignore=ignore)
    _show(context.obj.call("POST", "/admin/cameras", body))


@app.command()
def change(
    context: Context,
    camera: str,
    url: str | None = None,
    username: Username = None,
    transport: Transport = None,
    far: Far = None,
    loop: Loop = None,
    watch: Zones = None,
    ignore: Zones = None,
) -> None:
    """Change only the given settings."""
    _patch(
        context, camera, _body(username, url=url, transport=transport, far=far, loop=loop, watch=watch, ignore=ignore)
    )


@app.command()
def pause(context: Context, camera: str) -> None:
    """Stop watching, and keep the settings."""
    _patch(context, camera, {"paused": True})


@app.command()
def resume(context: Context, camera: str) -> None:
    """Watch a paused camera again."""
    _patch(context, camera, {"paused": False})


@app.command()
def remove(context: Context, camera: str) -> None:
    """Forget a camera. Its events stay."""
    context.obj.call("DELETE", f"/admin/cameras/{quote(camera, safe='')}")


@app.command("test")
def try_camera(context: Context, url: Url, username: Username = None, transport: Transport = None) -> None:
    """Connect once, without saving."""
    facts = context.obj.call("POST", "/admin/camera-tests", _body(username, url=url, transport=transport))
    print("It works: {codec}, {width}×{height}, {fps} fps.".format(**facts))


@app.command()
def snapshot(context: Context, camera: str, jpeg: Path) -> None:
    """Save the camera's latest frame."""
    jpeg.write_bytes(context.obj.call("GET", f"/cameras/{quote(camera, safe='')}/snapshot"))


def _patch(context: Context, camera: str, body: dict[str, Any]) -> None:
    _show(context.obj.call("PATCH", f"/admin/cameras/{quote(camera, safe='')}", body))


def _body(username: str | None, **options: Any) -> dict[str, Any]:
    body = {name: value for name, value in options.items() if value is not None}
    for name in body.keys() & {"watch", "ignore"}:
        body[name] = [_polygon(text) for text in body[name] if text]
    if username:
        password = os.environ.get("GAITWATCH_CAMERA_PASSWORD") or typer.prompt("Camera password", hide_input=True)
        body |= {"username": username, "password": password}
    return body


def _polygon(text: str) -> list[list[float]]:
    try:
        return [[float(part) for part in corner.split(",")] for corner in text.split()]
    except ValueError:
        raise InputError("bad_zone", f'{text!r} is not a zone. Write its corners as "0,0 0.5,0 0.5,1".') from None


def _show(*cameras: dict[str, Any]) -> None:
    def notes(camera: dict[str, Any]) -> str:
        return " ".join([camera["error"] or "", *(warning["advice"] for warning in camera["warnings"])]).strip()

    print_table((*COLUMNS, "notes"), ([*(camera[column] for column in COLUMNS), notes(camera)] for camera in cameras))
