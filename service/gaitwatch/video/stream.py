"""Opens a camera."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

import av

from gaitwatch.errors import InputError
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.source import Packet, Source
from gaitwatch.video.stream_faults import TIMED_OUT, diagnose

OPEN_TIMEOUT_S = 15.0  # a restreamer may first have to connect to the camera itself
READ_TIMEOUT_S = 3.0  # FFmpeg gives up after about twice this
MJPEG_FORMATS = ("mpjpeg", "mjpeg", "jpeg_pipe")
RTSP_OPTIONS = {
    "format_whitelist": "rtsp,mpegts",
    "protocol_whitelist": "rtsp,rtsps,rtp,tcp,udp,tls",
    "allowed_media_types": "video",
    "buffer_size": str(4 * 2**20),  # a key frame arrives as one burst of UDP packets
    "probesize": "4096",  # or opening lasts until a key frame, where the camera does not describe its video first
}
HTTP_OPTIONS = {
    "format_whitelist": ",".join([*MJPEG_FORMATS, "flv", "live_flv"]),
    "protocol_whitelist": "http,https,tcp,tls",
}
SHARED_OPTIONS = {
    "analyzeduration": "200000",  # for a quick start
    "fpsprobesize": "0",
    "tls_verify": "0",  # nearly every camera's certificate is self-signed
}
ARRIVAL_TICK_NS = 1000


@dataclass(frozen=True)
class UntimedSource(Source):
    """MJPEG over HTTP carries no time, so each packet is dated by its arrival.

    FFmpeg can do that too, but only in steps of 1/25 s, which gives two frames of a faster camera the same time.
    """

    def __post_init__(self) -> None:
        self.stream.time_base = Fraction(ARRIVAL_TICK_NS, 10**9)

    def timed(self, packet: Packet) -> Packet:
        packet.pts = packet.dts = time.perf_counter_ns() // ARRIVAL_TICK_NS
        return super().timed(packet)


@contextmanager
def open_stream(url: str, transport: str = "tcp", corrections: Corrections = NO_CORRECTIONS) -> Iterator[Source]:
    """For worker processes only. Errors while the stream is in use are translated too."""
    # A proxy would get the password and the video. No option keeps FFmpeg from using it for rtsps.
    os.environ.pop("http_proxy", None)
    options = RTSP_OPTIONS | {"rtsp_transport": transport} if url.startswith("rtsp") else HTTP_OPTIONS
    timeout = (OPEN_TIMEOUT_S, READ_TIMEOUT_S)
    deadline_s = time.monotonic() + OPEN_TIMEOUT_S
    try:
        with av.logging.Capture() as log:
            container = av.open(url, container_options=options | SHARED_OPTIONS, timeout=timeout)
        deadline_s = math.inf
        with container:
            kind = UntimedSource if container.format.name in MJPEG_FORMATS else Source
            yield kind.of(container, corrections)
    except av.FFmpegError as error:
        # FFmpeg reports a silent peer as bad data once the time is up.
        fault = TIMED_OUT if time.monotonic() >= deadline_s else diagnose(error, url, log)
        raise InputError(*fault) from None
