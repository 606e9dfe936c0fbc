"""Reads the frames of a video file, or of a part of it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import av

from gaitwatch.errors import InputError
from gaitwatch.video.container import clip_info, ends_in_fragment_header, open_clip, stated_duration_s, truncated
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.demuxer import Demuxer
from gaitwatch.video.frame import Frame, check_size
from gaitwatch.video.source import Source
from gaitwatch.video.timeline import Timeline

__all__ = ["MAX_DURATION_S", "clip_frames", "clip_info", "open_clip"]

MAX_DURATION_S = 3600.0  # the default limit
MAX_FRAMES_AN_HOUR = 250_000  # 60 a second, with room to spare
# Someone waits for the answer to a short clip, and analysis cannot start until most of it is decoded.
SHORT_CLIP_S = 10.0
LARGE_PIXELS = 960 * 540
ROUNDING_S = 1e-5  # so that a frame on the boundary of two parts falls in the same one, however its time was summed


def clip_frames(
    path: Path,
    make_decoder: Callable[[av.VideoStream, Timeline], Decoder] = Decoder,
    *,
    corrections: Corrections = NO_CORRECTIONS,
    start_s: float = 0.0,
    end_s: float = math.inf,
    max_duration_s: float = MAX_DURATION_S,
    on_cut: Callable[[float], None] | None = None,
) -> Iterator[Frame]:
    """The frames with `start_s <= time_s < end_s`. Times are corrected, and count from the file's first frame.

    A part may have no frames. `max_duration_s` limits the part's length in the file's own time, and may be
    `math.inf`. A file that was cut short gives what decodes, and then calls `on_cut` with the last time in it.
    """
    if not 0 <= start_s < end_s:
        raise ValueError(f"A part must start at 0 or later and before its end, not from {start_s} to {end_s}.")
    speed = corrections.speed
    with _opened_at(path, corrections, start_s) as (source, demuxer, timeline):
        origin_s = demuxer.next_stamp_s() if timeline.origin_s is None else timeline.origin_s
        duration_s = stated_duration_s(source, origin_s / speed)
        is_whole = start_s == 0 and end_s == math.inf
        stated_frames = source.stream.frames if is_whole else 0
        _check_length(min(duration_s, end_s / speed) - start_s / speed, stated_frames, max_duration_s)
        decoder = _decoder(source, make_decoder, timeline, duration_s)
        decoded = 0
        for packet in chain(demuxer, [None]):
            for frame in decoder.decode(packet):
                decoded += 1
                if start_s <= frame.time_s + ROUNDING_S < end_s:
                    _check_length((frame.time_s - start_s) / speed, decoded, max_duration_s)
                    yield frame
            if timeline.time_s >= end_s:
                break
        if decoded <= decoder.damaged_frames and (is_whole or decoder.damaged_frames):
            raise truncated() if demuxer.is_cut else _damaged()
        if on_cut and (demuxer.is_cut or (timeline.time_s < end_s and ends_in_fragment_header(path))):
            on_cut(timeline.time_s)


@contextmanager
def _opened_at(path: Path, corrections: Corrections, start_s: float) -> Iterator[tuple[Source, Demuxer, Timeline]]:
    """At a key frame before `start_s`, or at the first frame if the file allows no seeking."""
    file_size = path.stat().st_size
    if start_s > 0:
        origin_s = _origin_s(path, corrections)
        with open_clip(path, corrections) as source:
            demuxer = Demuxer(source, file_size)
            if demuxer.seek(origin_s + start_s):
                yield source, demuxer, Timeline(keep_gaps=True, origin_s=origin_s)
                return
    with open_clip(path, corrections) as source:
        yield source, Demuxer(source, file_size), Timeline(keep_gaps=True)


def _origin_s(path: Path, corrections: Corrections) -> float:
    """The timestamp of the first picture. A header's start time may be that of a packet which gives none."""
    timeline = Timeline(keep_gaps=True)
    with open_clip(path, corrections) as source:
        decoder = Decoder(source.stream, timeline)
        for packet in chain(Demuxer(source, path.stat().st_size), [None]):
            if list(decoder.decode(packet)):
                break
    return timeline.origin_s or 0.0


def _decoder(
    source: Source, make_decoder: Callable[[av.VideoStream, Timeline], Decoder], timeline: Timeline, duration_s: float
) -> Decoder:
    context = source.stream.codec_context
    if context.width:
        check_size(context.width, context.height)
    decoder = make_decoder(source.stream, timeline)
    decoder.correct(source.corrections)
    if 0 < duration_s <= SHORT_CLIP_S and context.width * context.height >= LARGE_PIXELS:
        decoder.use_two_threads()
    return decoder


def _check_length(duration_s: float, frames: int, max_duration_s: float) -> None:
    if duration_s > max_duration_s:
        raise InputError("too_long", f"The video is longer than {max_duration_s / 60:g} minutes. Cut it into parts.")
    max_frames = MAX_FRAMES_AN_HOUR * max(max_duration_s / 3600, 1)
    if frames > max_frames:
        raise InputError("too_long", f"The video has more than {max_frames:,.0f} frames. Cut it into parts.")


def _damaged() -> InputError:
    return InputError("damaged_video", "Most of the video's frames cannot be decoded. Export it again.")
