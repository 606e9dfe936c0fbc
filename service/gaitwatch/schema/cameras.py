"""Cameras' settings and status."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from pydantic import BaseModel, Field, model_validator

from gaitwatch.gait.reasons import Fault, Reason
from gaitwatch.inputs import ASPECT_HELP, ROTATE_HELP, SPEED_HELP
from gaitwatch.schema.fields import DEFAULT_FAR, Far, Form, Name
from gaitwatch.schema.recording_links import RecordingUrl
from gaitwatch.schema.walks import Options
from gaitwatch.video.corrections import MAX_ASPECT, MAX_SPEED, Corrections

DEFAULT_LABEL = "default"
# Everything up to the last @ is the login, since people paste passwords with @ : / # as they are.
LOGIN = re.compile(r"(?P<scheme>[A-Za-z]+://)(?P<username>[^:/]*)(?::(?P<password>.*))?@(?P<rest>[^@]*)", re.DOTALL)
SECRET_PARAMETER = re.compile(r"(?i)((?:pass\w*|pwd?|loginpas|token|key|secret|auth)=)([^&]*)")
HIDDEN = "***"  # shown in place of such a parameter's value
MAX_KEEP_UNKNOWN_H = 14 * 24

Fraction = Annotated[float, Field(ge=0, le=1)]
Polygon = Annotated[list[tuple[Fraction, Fraction]], Field(min_length=3, max_length=100)]
Label = Annotated[str, Field(pattern=r"^[^\x00-\x20,]{1,100}$", description="In a cluster: which workers may run it.")]
KeptHours = Annotated[float, Field(ge=0, le=MAX_KEEP_UNKNOWN_H, description="How long unnamed walks are kept.")]
Transport = Literal["tcp", "udp"]
Aspect = Annotated[float, Field(ge=1 / MAX_ASPECT, le=MAX_ASPECT, description=ASPECT_HELP)]
Speed = Annotated[float, Field(ge=1 / MAX_SPEED, le=MAX_SPEED, description=SPEED_HELP)]
Rotation = Annotated[int, Field(ge=0, le=270, multiple_of=90, description=ROTATE_HELP)]
State = Literal["connecting", "online", "offline", "paused"]


class Address(Form):
    """How to reach a camera, and put its picture right."""

    url: str = Field(
        max_length=2000, description="rtsp(s)://, http(s):// for MJPEG or FLV, or a file in the media folder."
    )
    username: str | None = Field(None, max_length=100)
    password: str | None = Field(None, max_length=100, repr=False)
    transport: Transport = "tcp"
    label: Label = DEFAULT_LABEL
    aspect: Aspect | None = None
    speed: Speed = 1.0
    rotate: Rotation = 0

    @property
    def corrections(self) -> Corrections:
        return Corrections(self.aspect, self.speed, self.rotate)

    @model_validator(mode="before")
    @classmethod
    def _take_login_out_of_url(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not isinstance(values.get("url"), str):
            return values
        values = values | {"url": values["url"].strip()}
        if login := LOGIN.fullmatch(values["url"]):
            if re.match(r"\d+/", login["password"] or ""):
                raise ValueError("the URL reads two ways: give the password separately, or write @ in a path as %40")
            given = {part: unquote(login[part]) for part in ("username", "password") if login[part]}
            return values | given | {"url": login["scheme"] + login["rest"]}
        return values


class CameraConfig(Address):
    """A camera's settings."""

    id: Name
    far: Far = DEFAULT_FAR
    paused: bool = False
    loop: bool = Field(False, description="Replay a file for ever, instead of once.")
    gate: bool = Field(True, description="Leave an empty scene undecoded. False decodes every frame, at more CPU.")
    watch: list[Polygon] = Field([], max_length=20, description="Corners are fractions of the width and height.")
    ignore: list[Polygon] = Field([], max_length=20)
    keep_unknown_h: KeptHours = 0
    recording_url: RecordingUrl | None = None

    @property
    def keep_unknown_s(self) -> float:
        return self.keep_unknown_h * 3600

    def changed(self, change: "CameraChange") -> Self:
        """A secret that comes back hidden, as it was shown, keeps its value."""
        given = change.model_dump(exclude_unset=True)
        if change.url:
            given["url"] = _with_secrets(change.url, self.url)
        return self.model_validate(self.model_dump() | given)


def _with_secrets(url: str, former_url: str) -> str:
    secrets = SECRET_PARAMETER.findall(former_url)

    def restored(found: re.Match[str]) -> str:
        former = next((each for each in secrets if each[0] == found[1]), None)
        if former is None:
            return found[0]
        secrets.remove(former)  # the same name may come again, with another value
        return "".join(former) if found[2] == HIDDEN else found[0]

    return SECRET_PARAMETER.sub(restored, url)


class CameraChange(Form):
    """Only the fields that are sent change."""

    url: str | None = None
    username: str | None = None
    password: str | None = Field(None, repr=False)
    transport: Transport | None = None
    label: Label | None = None
    aspect: Aspect | None = None
    speed: Speed | None = None
    rotate: Rotation | None = None
    far: Far | None = None
    paused: bool | None = None
    loop: bool | None = None
    gate: bool | None = None
    watch: list[Polygon] | None = None
    ignore: list[Polygon] | None = None
    keep_unknown_h: KeptHours | None = None
    recording_url: RecordingUrl | None = None


class CameraWarning(BaseModel):
    """Something that makes a camera less useful."""

    code: str
    advice: str
    options: Options = Field({}, exclude_if=lambda options: not options, description="The settings that mend it.")

    @classmethod
    def of(cls, fault: Fault) -> Self:
        return cls(code=fault.reason, advice=fault.advice, options=fault.options)


class StreamFacts(BaseModel):
    """What a camera was found to send."""

    codec: str
    width: int
    height: int
    fps: float
    warnings: list[CameraWarning] = []


class CameraHealth(BaseModel):
    """Counts are since the camera was last started or changed."""

    state: State
    error: str | None = Field(None, description="Why the camera is offline now.")
    last_error: str | None = None
    worker: str | None = Field(None, description="In a cluster: the worker that runs it.")
    fps: float = 0
    lag_s: float = 0
    dropped_frames: int = Field(0, description="Damaged, or skipped under overload with someone in view.")
    idle_frames_shed: int = Field(0, description="Skipped under overload with nobody in view.")
    reconnects: int = 0
    last_frame_at: datetime | None = None
    last_walk_at: datetime | None = None
    people: int = 0
    walks: int = 0
    skipped: dict[Reason, int] = {}
    false_matches_per_day: float = Field(0, description="Expected at this FAR and traffic, if all were strangers.")
    warnings: list[CameraWarning] = []


class CameraStatus(CameraHealth):
    """A camera's health and settings."""

    id: str
    url: str = Field(description="Only the scheme and host, unless the key is an admin's.")
    username: str | None = Field(description="Null unless the key is an admin's.")
    transport: Transport
    label: str
    aspect: float | None = None
    speed: float = 1.0
    rotate: int = 0
    far: float
    paused: bool = Field(description="This camera's own switch. A paused site stops it too.")
    loop: bool
    gate: bool = True
    watch: list[Polygon]
    ignore: list[Polygon]
    has_password: bool | None = Field(None, description="Null unless the key is an admin's.")
    keep_unknown_h: float = 0
    unnamed_walks: int = Field(0, description="Those that are kept now, and wait to be assigned or dismissed.")
    recording_url: str | None = None


class LiveFigure(BaseModel):
    """One track in the live picture."""

    track: int
    box: tuple[int, int, int, int]
    outline: list[list[tuple[int, int]]]
    cycles: float = Field(description="Roughly how many the present walk has lasted.")
    flaw: Reason | None


class LivePicture(BaseModel):
    """Coordinates are pixels of the whole frame, whose `size` may be larger than the picture's."""

    picture: str = Field(description="A JPEG, as a data URL.")
    size: tuple[int, int]
    figures: list[LiveFigure]
