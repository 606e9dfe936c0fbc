"""From what an admin typed to what may be opened, and to what may be shown."""

import re
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from gaitwatch.errors import InputError
from gaitwatch.schema.cameras import Address

NETWORK_SCHEMES = ("rtsp", "rtsps", "http", "https")
SECRET_PARAMETER = re.compile(r"(?i)((?:pass\w*|pwd?|loginpas|token|key|secret|auth)=)[^&]*")
ORIGIN = re.compile(rf"(?i)({'|'.join(NETWORK_SCHEMES)})://(\[[0-9a-f:.]+\]|[\w.-]*)")


def origin(address: Address) -> str:
    """The scheme and host, for all but admins: any other part of a URL may be a secret."""
    found = ORIGIN.match(address.url)
    return found[0] if found else "file://"


def shown_url(address: Address) -> str:
    """For admins."""
    return SECRET_PARAMETER.sub(r"\1***", address.url)


def locate(address: Address, media_folder: Path) -> str | Path:
    """The URL to open, with its login, or the file to replay. Refuses the rest, and never quotes it."""
    try:
        parts = urlsplit(address.url)
        host = parts.hostname
        _ = parts.port  # reading it checks it
    except ValueError:
        raise InputError("bad_camera_url", "The URL's host or port is malformed.") from None
    if not address.url.isprintable():
        raise InputError("bad_camera_url", "The URL holds a control character.")
    if parts.scheme in NETWORK_SCHEMES:
        if not host:
            raise InputError("bad_camera_url", "The URL names no host. Write it as rtsp://host:port/path.")
        login = ""
        if address.username or address.password:
            login = f"{quote(address.username or '', safe='')}:{quote(address.password or '', safe='')}@"
        _, _, rest = address.url.partition("://")
        return f"{parts.scheme}://{login}{rest}"
    if parts.scheme != "file" and len(parts.scheme) > 1:  # one letter is a Windows drive
        allowed = "Use rtsp, rtsps, http, https, or a file in the media folder."
        raise InputError("unsupported_scheme", f"The scheme {parts.scheme!r} is not supported. {allowed}")
    if "@" in address.url and ":" in address.url and parts.scheme != "file":
        raise InputError("bad_camera_url", "The URL has no scheme. Write it as rtsp://host:port/path.")
    name = url2pathname(parts.netloc + parts.path) if parts.scheme == "file" else address.url
    path = (media_folder / name.replace("\0", "")).resolve()
    if not path.is_relative_to(media_folder):
        raise InputError("outside_media_folder", f"The file is outside the media folder, {media_folder}.")
    return path
