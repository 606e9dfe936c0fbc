"""`gaitwatch cameras`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gaitwatch.cli.options import Aspect, Far, Rotate, Speed, given
from gaitwatch.cli.output import print_table
from gaitwatch.cli.remote import Remote, group, remote
from gaitwatch.errors import InputError

if TYPE_CHECKING:
    from gaitwatch.schema.cameras import CameraStatus

app = group("Add, test and change cameras.")

# A password is never an argument, because arguments show in the process list.
Username = Annotated[str | None, Option(help="The password is asked for, or read from GAITWATCH_CAMERA_PASSWORD.")]
Url = Annotated[str, Argument(help="rtsp(s)://, http(s):// for MJPEG or FLV, or a file in the media folder.")]
Transport = Annotated[str | None, Option(help="tcp, the default, or udp.")]
Label = Annotated[str | None, Option(help="In a cluster: only workers with this label run it.")]
Loop = Annotated[bool | None, Option(help="Replay a file for ever.")]
Gate = Annotated[bool | None, Option(help="Leave an empty scene undecoded, the default; or decode every frame.")]
Zones = Annotated[list[str] | None, Option(help='Corners as fractions, "0,0 0.5,0 0.5,1"; "" for none. Repeatable.')]
KeptHours = Annotated[
    float | None, Option(help="Keep unnamed walks this long, to teach from: 0 unless set, up to 336.")
]
RecordingUrl = Annotated[str | None, Option(help='A link to the video, with {camera}, {start} and {end}; "" for none.')]
COLUMNS = ("id", "state", "fps", "lag_s", "people", "walks", "false_matches_per_day")


@app.command("list")
@remote
def list_cameras(service: Remote) -> None:
    """Show each camera's status."""
    cameras = service.client.cameras()
    service.show(cameras, lambda: _print(*cameras))


@app.command()
@remote
def add(
    service: Remote,
    camera: str,
    url: Url,
    username: Username = None,
    transport: Transport = None,
    label: Label = None,
    far: Far = None,
    loop: Loop = None,
    gate: Gate = None,
    watch: Zones = None,
    ignore: Zones = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
    keep_unknown_h: KeptHours = None,
    recording_url: RecordingUrl = None,
) -> None:
    """Save a camera and start watching it."""
    from gaitwatch.schema.cameras import CameraConfig

    fields = _fields(
        username, url=url, transport=transport, label=label, far=far, loop=loop, gate=gate, watch=watch, ignore=ignore
    )
    fields |= given(aspect=aspect, speed=speed, rotate=rotate)
    fields |= _event_fields(keep_unknown_h, recording_url)
    status = service.client.add_camera(CameraConfig(id=camera, **fields))
    service.show(status, lambda: _print(status))


@app.command()
@remote
def change(
    service: Remote,
    camera: str,
    url: str | None = None,
    username: Username = None,
    transport: Transport = None,
    label: Label = None,
    far: Far = None,
    loop: Loop = None,
    gate: Gate = None,
    watch: Zones = None,
    ignore: Zones = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
    keep_unknown_h: KeptHours = None,
    recording_url: RecordingUrl = None,
) -> None:
    """Change only the given settings. --aspect 0 goes back to the stream's own."""
    fields = _fields(
        username, url=url, transport=transport, label=label, far=far, loop=loop, gate=gate, watch=watch, ignore=ignore
    )
    fields |= given(aspect=aspect, speed=speed, rotate=rotate)
    if aspect == 0:
        fields["aspect"] = None
    fields |= _event_fields(keep_unknown_h, recording_url)
    _change(service, camera, fields)


@app.command()
@remote
def pause(service: Remote, camera: str) -> None:
    """Stop watching, and keep the settings."""
    _change(service, camera, {"paused": True})


@app.command()
@remote
def resume(service: Remote, camera: str) -> None:
    """Watch a paused camera again."""
    _change(service, camera, {"paused": False})


@app.command()
@remote
def remove(service: Remote, camera: str) -> None:
    """Forget a camera. Its events stay."""
    service.client.remove_camera(camera)


@app.command("test")
@remote
def try_camera(
    service: Remote,
    url: Url,
    username: Username = None,
    transport: Transport = None,
    label: Label = None,
    aspect: Aspect = None,
    speed: Speed = None,
    rotate: Rotate = None,
) -> None:
    """Connect once, without saving. If someone is in view, check the picture by them."""
    from gaitwatch.schema.cameras import Address

    fields = _fields(username, url=url, transport=transport, label=label, aspect=aspect, speed=speed, rotate=rotate)
    facts = service.client.try_camera(Address(**fields))
    summary = f"It works: {facts.codec}, {facts.width}×{facts.height}, {facts.fps} fps."
    service.show(facts, lambda: print(summary, *(warning.advice for warning in facts.warnings), sep="\n"))


@app.command()
@remote
def snapshot(service: Remote, camera: str, jpeg: Path) -> None:
    """Save the camera's latest frame."""
    jpeg.write_bytes(service.client.snapshot(camera))


def _change(service: Remote, camera: str, fields: dict[str, Any]) -> None:
    from gaitwatch.schema.cameras import CameraChange

    status = service.client.change_camera(camera, CameraChange(**fields))
    service.show(status, lambda: _print(status))


def _fields(username: str | None, **options: Any) -> dict[str, Any]:
    fields = given(**options)
    for name in fields.keys() & {"watch", "ignore"}:
        fields[name] = [_polygon(text) for text in fields[name] if text]
    if username:
        password = os.environ.get("GAITWATCH_CAMERA_PASSWORD")
        fields |= {"username": username, "password": password or typer.prompt("Password", hide_input=True, err=True)}
    return fields


def _event_fields(keep_unknown_h: float | None, recording_url: str | None) -> dict[str, Any]:
    fields = given(keep_unknown_h=keep_unknown_h)
    if recording_url is not None:
        fields["recording_url"] = recording_url or None
    return fields


def _polygon(text: str) -> list[list[float]]:
    try:
        return [[float(part) for part in corner.split(",")] for corner in text.split()]
    except ValueError:
        raise InputError("bad_zone", f'{text!r} is not a zone. Write its corners as "0,0 0.5,0 0.5,1".') from None


def _print(*cameras: "CameraStatus") -> None:
    def notes(camera: "CameraStatus") -> str:
        said = [camera.error or "", *(warning.advice for warning in camera.warnings)]
        if camera.keep_unknown_h:
            said.append(f"Keeps unnamed walks for {camera.keep_unknown_h:g} h: {camera.unnamed_walks} now.")
        return " ".join(said).strip()

    print_table(
        (*COLUMNS, "notes"), ([*(getattr(each, column) for column in COLUMNS), notes(each)] for each in cameras)
    )
