"""From what an admin typed to what may be opened, and to what may be shown."""

import os
import re
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from gaitwatch.errors import InputError
from gaitwatch.schema.cameras import HIDDEN, SECRET_PARAMETER, Address

NETWORK_SCHEMES = ("rtsp", "rtsps", "http", "https")
# An IP address, a host with a port, or a dotted name that is followed by a path.
HOST_FIRST = re.compile(
    r"(\d+(\.\d+){3}|localhost|[\w.-]+:\d+|[\w-]+(\.[\w-]+)*\.(local|lan))([/?]|$)|[\w-]+(\.[\w-]+)+/"
)
NO_SCHEME = "The address must start with rtsp:// or http://. Write it as rtsp://host:port/path."
ORIGIN = re.compile(rf"(?i)({'|'.join(NETWORK_SCHEMES)})://(\[[0-9a-f:.]+\]|[\w.-]*)")


def origin(address: Address) -> str:
    """The scheme and host, for all but admins: any other part of a URL may be a secret."""
    found = ORIGIN.match(address.url)
    return found[0] if found else "file://"


def shown_url(address: Address) -> str:
    """For admins."""
    return SECRET_PARAMETER.sub(rf"\1{HIDDEN}", address.url)


def locate(address: Address, media_folder: Path) -> str | Path:
    """The URL to open, with its login, or the file to replay. Refuses the rest, and never quotes it."""
    try:
        parts = urlsplit(address.url)
        host = parts.hostname
        _ = parts.port  # reading it checks it
    except ValueError:
        raise _refused("bad_camera_url", "The URL's host or port is malformed.") from None
    if not address.url.isprintable():
        raise _refused("bad_camera_url", "The URL holds a control character.")
    if parts.scheme in NETWORK_SCHEMES:
        if not host:
            raise _refused("bad_camera_url", "The URL names no host. Write it as rtsp://host:port/path.")
        login = ""
        if address.username or address.password:
            login = f"{quote(address.username or '', safe='')}:{quote(address.password or '', safe='')}@"
        _, _, rest = address.url.partition("://")
        return f"{parts.scheme}://{login}{rest}"
    if HOST_FIRST.match(address.url) and not os.path.lexists(media_folder / address.url):
        raise _refused("bad_camera_url", NO_SCHEME)
    if parts.scheme != "file" and len(parts.scheme) > 1:  # one letter is a Windows drive
        allowed = "Use rtsp, rtsps, http, https, or a file in the media folder."
        raise _refused("unsupported_scheme", f"The scheme {parts.scheme!r} is not supported. {allowed}")
    if "@" in address.url and ":" in address.url and parts.scheme != "file":
        raise _refused("bad_camera_url", NO_SCHEME)
    name = url2pathname(parts.netloc + parts.path) if parts.scheme == "file" else address.url
    path = (media_folder / name.replace("\0", "")).resolve()
    if not path.is_relative_to(media_folder):
        raise _refused("outside_media_folder", f"The file is outside the media folder, {media_folder}.")
    return path


def _refused(code: str, message: str) -> InputError:
    return InputError.of_field(code, "url", message)
