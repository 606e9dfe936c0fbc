"""What an admin says about a camera."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from gaitwatch.errors import InputError
from gaitwatch.settings import DEFAULT_FAR

NETWORK_SCHEMES = ("rtsp", "rtsps", "http", "https")
# Everything up to the last @ is the login, since people paste passwords with @ : / # as they are.
LOGIN = re.compile(r"(?P<scheme>[A-Za-z]+://)(?P<username>[^:/]*)(?::(?P<password>.*))?@(?P<rest>[^@]*)", re.DOTALL)
SECRET_PARAMETER = re.compile(r"(?i)((?:pass\w*|pwd?|loginpas|token|key|secret|auth)=)[^&]*")

Fraction = Annotated[float, Field(ge=0, le=1)]
Polygon = Annotated[list[tuple[Fraction, Fraction]], Field(min_length=3, max_length=100)]
CameraId = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f/]+$")]
Far = Annotated[float, Field(gt=0, lt=1, description="The false-accept rate, as a fraction: 0.01 is 1%.")]


class Address(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str = Field(max_length=2000, description="rtsp(s)://, http(s):// for MJPEG, or a file in the media folder.")
    username: str | None = Field(None, max_length=100)
    password: str | None = Field(None, max_length=100, repr=False)
    transport: Literal["tcp", "udp"] = "tcp"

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

    @property
    def shown_url(self) -> str:
        return SECRET_PARAMETER.sub(r"\1***", self.url)

    def locate(self, media_folder: Path) -> str | Path:
        """The URL to open, with its login, or the file to replay. Refuses everything else."""
        try:
            parts = urlsplit(self.url)
            host, _ = parts.hostname, parts.port
        except ValueError:
            raise InputError("bad_camera_url", "The URL's host or port is malformed.") from None
        if not self.url.isprintable():
            raise InputError("bad_camera_url", "The URL holds a control character.")
        if parts.scheme in NETWORK_SCHEMES:
            if not host:
                raise InputError("bad_camera_url", "The URL names no host. Write it as rtsp://host:port/path.")
            login = f"{quote(self.username or '', safe='')}:{quote(self.password or '', safe='')}@"
            return f"{parts.scheme}://{login if self.username or self.password else ''}{self.url.partition('://')[2]}"
        if parts.scheme != "file" and len(parts.scheme) > 1:  # one letter is a Windows drive
            allowed = "Use rtsp, rtsps, http, https, or a file in the media folder."
            raise InputError("unsupported_scheme", f"The scheme {parts.scheme!r} is not supported. {allowed}")
        if "@" in self.url and ":" in self.url and parts.scheme != "file":
            raise InputError("bad_camera_url", "The URL has no scheme. Write it as rtsp://host:port/path.")
        name = url2pathname(parts.netloc + parts.path) if parts.scheme == "file" else self.url
        path = (media_folder / name.replace("\0", "")).resolve()
        if not path.is_relative_to(media_folder):
            raise InputError("outside_media_folder", f"{name!r} is outside the media folder, {media_folder}.")
        return path


class CameraConfig(Address):
    id: CameraId
    far: Far = DEFAULT_FAR
    paused: bool = False
    loop: bool = Field(False, description="Replay a file for ever, instead of once.")
    watch: list[Polygon] = Field([], max_length=20, description="Corners are fractions of the width and height.")
    ignore: list[Polygon] = Field([], max_length=20)
