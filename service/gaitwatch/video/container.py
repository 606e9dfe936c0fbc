"""Opens a video file that may have come from anyone, and reads what its header says."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from gaitwatch.errors import InputError
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.pickles import refuse_pickle
from gaitwatch.video.source import Source, seconds

# Playlists and concat lists are left out: they would make FFmpeg open other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,h264,hevc,m4v,mjpeg,jpeg_pipe,ivf,dhav,yuv4mpegpipe,gif"
AUDIO_CONTAINERS = "wav,mp3,aac,flac"  # opened only so that the refusal can say "audio"
READ_BYTES = 2**18  # each read is a call back into Python
MAX_BOXES = 500_000  # of an MP4: two for each frame of the longest clip
MATROSKA = "matroska,webm"
DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time")  # an iPhone's export changes only the second
UNSET_CLOCK_YEAR = 1970  # devices without a clock write this or 1904


@dataclass(frozen=True)
class ClipInfo:
    """What a file states about itself. Each field is None where it states nothing."""

    duration_s: float | None  # a file that was cut short may hold less
    recorded_at: datetime | None  # without a time zone if the file names none


def clip_info(path: Path, corrections: Corrections = NO_CORRECTIONS) -> ClipInfo:
    """Reads the header and at most one packet."""
    with open_clip(path) as source:
        duration_s = _duration_s(source)
        return ClipInfo(duration_s * corrections.speed if duration_s else None, _recorded_at(source))


@contextmanager
def open_clip(path: Path, corrections: Corrections = NO_CORRECTIONS) -> Iterator[Source]:
    if path.stat().st_size == 0:
        raise InputError("empty_file", "The file is empty. Send the video itself.")
    with path.open("rb") as file:
        try:
            container = _opened(file)
        except (av.FFmpegError, OSError):
            refuse_pickle(path)
            file.seek(4)
            if file.read(4) != b"ftyp":
                message = "The file is not a video that can be read. Send MP4, MOV, MKV, WebM, AVI or MPEG-TS."
                raise InputError("not_a_video", message) from None
            container = _opened_as_stream(file)
        with container:
            yield Source.of(container, corrections)


def _opened(file: Any) -> InputContainer:
    options = {"format_whitelist": f"{CONTAINERS},{AUDIO_CONTAINERS}", "protocol_whitelist": "none"}
    container: InputContainer = av.open(file, "r", buffer_size=READ_BYTES, container_options=options)
    return container


def _opened_as_stream(file: BinaryIO) -> InputContainer:
    """For an MP4 that is cut in a fragment's header. If FFmpeg can seek, it reads every header first, and fails."""
    file.seek(0)
    try:
        return _opened(SimpleNamespace(read=file.read))
    except (av.FFmpegError, OSError):
        raise truncated() from None


def ends_in_fragment_header(path: Path) -> bool:
    """Whether this is an MP4 that is cut there. FFmpeg takes that for the file's end."""
    size = path.stat().st_size
    start = 0
    with path.open("rb") as file:
        for _ in range(MAX_BOXES):
            file.seek(start)
            header = file.read(8)
            length = int.from_bytes(header[:4])
            start += length
            if length < 8 or start >= size:
                return header[4:] == b"moof"
    return False


def truncated() -> InputError:
    return InputError("truncated_video", "The video is cut short or damaged. Copy or export it again in full.")


def stated_duration_s(source: Source, first_stamp_s: float) -> float:
    """In the file's own time; 0 if it states none. Matroska and ASF may state the last timestamp instead."""
    duration_s = (source.container.duration or 0) / av.time_base
    if source.container.format.name in (MATROSKA, "asf") and 0 < first_stamp_s < duration_s:
        return duration_s - first_stamp_s
    return duration_s


def _duration_s(source: Source) -> float:
    with suppress(av.FFmpegError, OSError):
        for packet in source.packets():
            return stated_duration_s(source, seconds(packet.pts, packet.time_base) or 0)
    return 0.0


def _recorded_at(source: Source) -> datetime | None:
    tags = source.stream.metadata | source.container.metadata
    for name in DATE_TAGS:
        with suppress(KeyError, ValueError):
            recorded_at = datetime.fromisoformat(tags[name])
            if recorded_at.year > UNSET_CLOCK_YEAR:
                return recorded_at
    return None
