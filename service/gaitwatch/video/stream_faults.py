"""Why a camera gives no video, in words for its owner. None holds the URL, because the URL holds the password."""

import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

import av


class Fault(NamedTuple):
    """The code and message of the `InputError` that a camera's failure becomes."""

    code: str
    message: str


TIMED_OUT = Fault("timed_out", "Timed out: the camera sends nothing. Check its address, power and network.")
ENDED = Fault("stream_ended", "The camera closed the stream.")
UDP_ONLY = Fault("wrong_transport", 'The camera refuses this transport. Set "transport" to the other of tcp and udp.')
WRONG_PASSWORD = Fault("wrong_password", "Wrong password or user name.")
LOGIN_TOO_LONG = "login_too_long"
NOT_VIDEO = Fault("not_a_camera", "The answer is not RTSP, MJPEG or FLV video. Use the camera's RTSP address.")
UNDECODABLE = Fault(
    "unsupported_codec", "Unsupported codec, or a damaged stream: data arrives, but no picture can be decoded."
)
NO_KEY_FRAME = Fault(
    "no_key_frame",
    "Video arrives, but no key frame yet, and watching starts at one."
    " Set the camera's key frame (I-frame) interval to 2 s or less, and turn off its smart codec.",
)

BY_ERROR: list[tuple[type[Exception] | tuple[type[Exception], ...], Fault]] = [
    (av.error.HTTPNotFoundError, Fault("wrong_path", "Wrong path: the camera has no stream at this address.")),
    (av.error.HTTPBadRequestError, Fault("wrong_path", "Wrong path: the camera rejects this address.")),
    (ConnectionRefusedError, Fault("refused", "Connection refused. Check the port, and that the camera is on.")),
    ((av.error.ExitError, TimeoutError), TIMED_OUT),
    ((EOFError, ConnectionError), ENDED),
    ((av.error.InvalidDataError, av.error.ArgumentError), NOT_VIDEO),  # the latter for a format off the whitelist
]

# FFmpeg silently cuts the percent-encoded "user:password" to the size of its buffer.
MAX_RTSP_LOGIN_BYTES = 127
MAX_HTTP_LOGIN_BYTES = 1023
RTSP_NOT_ENOUGH_BANDWIDTH = 453
BUSY_STATUSES = (HTTPStatus.TOO_MANY_REQUESTS, RTSP_NOT_ENOUGH_BANDWIDTH, HTTPStatus.SERVICE_UNAVAILABLE)
LOGGED_STATUS = re.compile(r"(?:method \w+ failed:|HTTP error) (\d{3})")  # FFmpeg's errors give only "4XX" or "5XX"


def diagnose(error: av.FFmpegError, url: str, log: Iterable[tuple[int, str, str]]) -> Fault:
    """`log` is what FFmpeg wrote while it connected."""
    if isinstance(error, av.error.HTTPUnauthorizedError | av.error.HTTPForbiddenError):
        return _refused_login(url)
    for kinds, fault in BY_ERROR:
        if isinstance(error, kinds):
            return fault
    if "Protocol not supported" in (error.strerror or ""):
        return UDP_ONLY
    statuses = [int(found[1]) for _, _, message in log if (found := LOGGED_STATUS.match(message))]
    if statuses and isinstance(error, av.error.HTTPOtherClientError | av.error.HTTPServerError):
        return _refused_stream(statuses[-1])
    return Fault("unreachable", f"The camera cannot be reached ({error.strerror}). Check its address and network.")


def without_picture(key_frames: int) -> Fault:
    """For packets that gave no picture. One key frame among them may have only just come."""
    return UNDECODABLE if key_frames > 1 else NO_KEY_FRAME


def _refused_login(url: str) -> Fault:
    login = urlsplit(url).netloc.rpartition("@")[0]
    limit = MAX_RTSP_LOGIN_BYTES if url.startswith("rtsp") else MAX_HTTP_LOGIN_BYTES
    if len(login) <= limit:
        return WRONG_PASSWORD
    return Fault(
        LOGIN_TOO_LONG,
        f"The login is too long to send: user name and password may have {limit} bytes together, and each byte of"
        " a symbol or an accented letter counts as three. Give the camera a shorter password.",
    )


def _refused_stream(status: int) -> Fault:
    if status in BUSY_STATUSES:
        return Fault(
            "camera_busy",
            f"The camera is busy (status {status}): it has too many viewers, or not enough bandwidth."
            " Close other viewers, or use its substream.",
        )
    return Fault("stream_refused", f"The camera refuses the stream with status {status}. See its own log.")
