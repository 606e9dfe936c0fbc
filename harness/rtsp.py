"""A real RTSP server, MediaMTX, on loopback, and publishers that play files into it."""

import json
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import av

from harness.service import wait_for


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class MediaMTX:
    """A real RTSP server."""

    def __init__(self, folder: Path, **settings: Any) -> None:
        self.port = free_port()
        self._config = folder / f"mediamtx-{self.port}.yml"
        others_off = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
        own = {"rtspAddress": f"127.0.0.1:{self.port}", "rtspTransports": ["tcp"], "paths": {"all_others": {}}}
        self._config.write_text(json.dumps(others_off | own | settings))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        with self._config.with_suffix(".log").open("a") as log:
            self.process = subprocess.Popen(["mediamtx", self._config], stdout=log, cwd=self._config.parent)
        wait_for(lambda: is_listening(self.port))

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def url(self, path: str) -> str:
        return f"rtsp://127.0.0.1:{self.port}/{path}"


class Publisher(threading.Thread):
    """Plays a file at its own pace, for ever, as a camera would; it comes back when the server does.

    The file's time 0 falls at `began_at` and at every `duration_s` after, whatever happens in between.
    """

    def __init__(self, clip: Path, url: str, transport: str = "tcp") -> None:
        super().__init__(daemon=True)
        self._source = av.open(clip)
        self._url = url
        self._options = {"rtsp_transport": transport, "timeout": "2000000"}
        self._stream = self._source.streams.video[0]
        self._packets = [(bytes(each), each.is_keyframe) for each in self._source.demux(self._stream) if each.size]
        self._interval = 1 / self._stream.guessed_rate
        self.duration_s = float(len(self._packets) * self._interval)
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        self.began_at = time.time()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.join(15)

    def run(self) -> None:
        while not self._stopping.is_set():
            with suppress(av.FFmpegError):
                self._publish()
            self._stopping.wait(0.2)

    def _publish(self) -> None:
        with av.open(self._url, "w", format="rtsp", options=self._options) as output:
            stream = output.add_stream_from_template(self._stream, opaque=True)
            first = index = int((time.time() - self.began_at) / self._interval)
            while not self._stopping.wait(self.began_at + index * self._interval - time.time()):
                data, is_keyframe = self._packets[index % len(self._packets)]
                packet = av.Packet(data)
                packet.stream = stream
                packet.time_base = self._interval
                packet.is_keyframe = is_keyframe
                packet.pts = packet.dts = index - first
                output.mux(packet)
                index += 1
