"""Links from an event to its video in a recorder."""

import math
import re
from typing import Annotated
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field

PLACEHOLDER = re.compile(r"\{(camera|start|end)\}")


def recording_link(template: str, camera: str, start: float, end: float) -> str:
    """The times are widened to whole Unix seconds."""
    values = {"camera": quote(camera, safe=""), "start": math.floor(start), "end": math.ceil(end)}
    return PLACEHOLDER.sub(lambda found: str(values[found[1]]), template)


def _checked(template: str) -> str:
    link = recording_link(template, "camera", 0, 0)
    if not re.fullmatch(r"(?i)https?://[^\s\\/?#][^\s\\]*", link) or not link.isprintable():
        raise ValueError("write it as http://host/path or https://host/path, without spaces")
    if "{" in link or "}" in link:
        raise ValueError("only {camera}, {start} and {end} can be filled in")
    if "@" in urlsplit(link).netloc:
        raise ValueError("leave the login out, since everyone who sees events sees this link")
    return template


RecordingUrl = Annotated[
    str,
    Field(max_length=2000, description="An http(s) link, with {camera}, and {start} and {end} in Unix seconds."),
    AfterValidator(_checked),
]
