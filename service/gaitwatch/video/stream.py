"""Opens a camera. No error from here holds the URL, because the URL holds the password."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import av

from gaitwatch.errors import InputError
from gaitwatch.video.source import Source

OPEN_TIMEOUT_S = 5.0
READ_TIMEOUT_S = 3.0  # FFmpeg gives up after about twice this
RTSP_OPTIONS = {
    "format_whitelist": "rtsp,mpegts",
    "protocol_whitelist": "rtsp,rtsps,rtp,tcp,udp,tls",
    "allowed_media_types": "video",
    "buffer_size": str(4 * 2**20),  # a key frame arrives as one burst of UDP packets
}
MJPEG_OPTIONS = {
    "format_whitelist": "mpjpeg,mjpeg,jpeg_pipe",
    "protocol_whitelist": "http,https,tcp,tls",
    "use_wallclock_as_timestamps": "1",  # the format carries no time
}
QUICK_START = {"analyzeduration": "200000", "fpsprobesize": "0"}

TIMED_OUT = ("timed_out", "Timed out: the camera sends nothing. Check its address, power and network.")
ENDED = ("stream_ended", "The camera closed the stream.")
UDP_ONLY = ("wrong_transport", 'The camera refuses this transport. Set "transport" to the other of tcp and udp.')
WRONG_PASSWORD = ("wrong_password", "Wrong password or user name.")
FAULTS: list[tuple[type[Exception] | tuple[type[Exception], ...], tuple[str, str]]] = [
    ((av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError), WRONG_PASSWORD),
    (av.error.HTTPNotFoundError, ("wrong_path", "Wrong path: the camera has no stream at this address.")),
    (av.error.HTTPBadRequestError, ("wrong_path", "Wrong path: the camera rejects this address.")),
    (ConnectionRefusedError, ("refused", "Connection refused. Check the port, and that the camera is on.")),
    ((av.error.ExitError, TimeoutError), TIMED_OUT),
    ((EOFError, ConnectionError), ENDED),
    (av.error.InvalidDataError, ("not_a_camera", "The answer is not RTSP or MJPEG video. Check the address.")),
]


@contextmanager
def open_stream(url: str, transport: str = "tcp") -> Iterator[Source]:
    """Errors while the stream is in use are translated too."""
    options = RTSP_OPTIONS | {"rtsp_transport": transport} if url.startswith("rtsp") else MJPEG_OPTIONS
    started_s = time.monotonic()
    try:
        timeout = (OPEN_TIMEOUT_S, READ_TIMEOUT_S)
        with av.open(
            url, container_options=options | QUICK_START, timeout=timeout, metadata_errors="replace"
        ) as container:
            started_s = float("inf")
            yield Source.of(container)
    except av.FFmpegError as error:
        # FFmpeg reports a silent peer as bad data once the time is up.
        fault = TIMED_OUT if time.monotonic() - started_s >= OPEN_TIMEOUT_S else _fault(error)
        raise InputError(*fault) from None


def _fault(error: av.FFmpegError) -> tuple[str, str]:
    for kinds, fault in FAULTS:
        if isinstance(error, kinds):
            return fault
    if "Protocol not supported" in (error.strerror or ""):
        return UDP_ONLY
    return "unreachable", f"The camera cannot be reached ({error.strerror}). Check its address and network."
