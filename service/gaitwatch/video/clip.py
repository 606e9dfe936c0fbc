"""Reads a video file that may have come from anyone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av

from gaitwatch.errors import InputError
from gaitwatch.video.decoder import Decoder, check_size
from gaitwatch.video.frame import Frame
from gaitwatch.video.source import Packet, Source, seconds
from gaitwatch.video.timeline import Timeline

# Playlists and concat lists are left out: they would make FFmpeg open other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,h264,hevc,m4v,mjpeg,jpeg_pipe,ivf,dhav,yuv4mpegpipe,gif"
AUDIO_CONTAINERS = "wav,mp3,aac,flac"  # opened only so that the refusal can say "audio"
MAX_DURATION_S = 3600.0
MAX_FRAMES = 250_000  # an hour at 60 a second, with room to spare
READ_BYTES = 2**18  # each read is a call back into Python
# Someone waits for the answer to a short clip, and analysis cannot start until most of it is decoded.
SHORT_CLIP_S, LARGE_PIXELS = 10.0, 960 * 540
MISSING_TAIL_S = 0.5  # less than this is rounding, or an audio track that runs on


@contextmanager
def open_clip(path: Path) -> Iterator[Source]:
    if path.stat().st_size == 0:
        raise InputError("empty_file", "The file is empty. Send the video itself.")
    options = {"format_whitelist": f"{CONTAINERS},{AUDIO_CONTAINERS}", "protocol_whitelist": "none"}
    with path.open("rb") as file:
        try:
            container = av.open(file, "r", buffer_size=READ_BYTES, container_options=options)
        except (av.FFmpegError, OSError):
            file.seek(4)
            if file.read(4) == b"ftyp":
                raise _truncated() from None
            raise InputError(
                "not_a_video", "The file is not a video that can be read. Send MP4, MOV, MKV, WebM, AVI or MPEG-TS."
            ) from None
        with container:
            yield Source.of(container)


def clip_frames(path: Path, make_decoder: Callable[[av.VideoStream, Timeline], Decoder] = Decoder) -> Iterator[Frame]:
    with open_clip(path) as source:
        stream = source.stream
        if stream.codec_context.width:
            check_size(stream.codec_context.width, stream.codec_context.height)
        duration_s = (source.container.duration or 0) / av.time_base
        _check_length(duration_s, stream.frames)
        decoder, sound = make_decoder(stream, Timeline(keep_gaps=True)), 0
        if 0 < duration_s <= SHORT_CLIP_S and stream.codec_context.width * stream.codec_context.height >= LARGE_PIXELS:
            decoder.use_two_threads()
        for packet in _whole_packets(source, path.stat().st_size):
            for frame in decoder.decode(packet):
                _check_length(frame.time_s, sound)
                sound += 1
                yield frame
        if sound <= decoder.damaged_frames:
            raise InputError("damaged_video", "Most of the video's frames cannot be decoded. Export it again.")


def _whole_packets(source: Source, file_size: int) -> Iterator["Packet | None"]:
    index = source.stream.index_entries
    if len(index) and index[-1].pos + index[-1].size > file_size:
        raise _truncated()
    end_s = 0.0
    try:
        for packet in source.packets():
            end_s = max(end_s, seconds((packet.pts or 0) + (packet.duration or 0), packet.time_base) or 0)
            yield packet
    except (av.FFmpegError, OSError):
        raise _truncated() from None
    # Matroska states its length up front, and its reader stops quietly where the file does.
    container = source.container
    stated = "matroska" in container.format.name and len(container.streams) == 1
    if stated and (container.duration or 0) / av.time_base > end_s + MISSING_TAIL_S:
        raise _truncated()
    yield None


def _check_length(duration_s: float, frames: int) -> None:
    if frames > MAX_FRAMES:
        raise InputError("too_long", f"The video has more than {MAX_FRAMES:,} frames. Cut it into parts.")
    if duration_s > MAX_DURATION_S:
        raise InputError("too_long", f"The video is longer than {MAX_DURATION_S / 60:.0f} minutes. Cut it into parts.")


def _truncated() -> InputError:
    return InputError("truncated_video", "The video is cut short or damaged. Copy or export it again in full.")
