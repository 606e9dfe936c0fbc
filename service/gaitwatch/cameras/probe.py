"""Tries a camera once, before it is saved. Runs in a worker process."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av

from gaitwatch.cameras.messages import WorkerConfig
from gaitwatch.cameras.monitor import NO_PICTURE_AFTER_S
from gaitwatch.cameras.receiver import open_source
from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import Fault
from gaitwatch.pipeline.footage_check import FootageCheck
from gaitwatch.pipeline.online import Pipeline
from gaitwatch.schema.cameras import CameraWarning, StreamFacts
from gaitwatch.video import loss
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.source import Source
from gaitwatch.video.stream_faults import without_picture
from gaitwatch.video.timeline import Timeline

FRAMES = 10  # to measure the rate by
STILL_S = 2.5  # of video, after which a scene where nothing moves is not worth watching
WATCH_S = 8.0  # time for someone to walk across


def probe(config: WorkerConfig) -> StreamFacts:
    loss.start_listening()
    with open_source(config) as source:
        frames = _frames(source)
        first = list(islice(frames, FRAMES))
        fps = (len(first) - 1) / (first[-1].time_s - first[0].time_s)
        width, height = first[-1].size
        fault = _fault_in(chain(first, frames), config)
        warnings = [CameraWarning.of(fault)] if fault else []
        codec = source.stream.codec_context.name
        return StreamFacts(codec=codec, width=width, height=height, fps=round(fps, 1), warnings=warnings)


def _frames(source: Source) -> Iterator[Frame]:
    """At least two."""
    deadline_s = time.monotonic() + NO_PICTURE_AFTER_S
    decoder = Decoder(source.stream, Timeline(keep_gaps=False))
    decoder.correct(source.corrections)
    frames = key_frames = 0
    for packet in source.packets():
        key_frames += packet.is_keyframe
        for frame in decoder.decode(packet):
            frames += 1
            yield frame
        if time.monotonic() > deadline_s:
            break
    if frames < 2:
        raise InputError(*without_picture(key_frames))


def _fault_in(frames: Iterator[Frame], config: WorkerConfig) -> Fault | None:
    """Watches until the first walk. A file costs no waiting, so it is watched even if it starts empty."""
    pipeline = Pipeline()
    check = FootageCheck(config.corrections)
    is_live = not isinstance(config.location, Path)
    with suppress(av.FFmpegError, OSError):  # it has worked, and the camera's status will tell of a break
        for frame in frames:
            check.note_frame(frame)
            for result in pipeline.feed(frame):
                check.note(result)
            is_still = is_live and frame.time_s >= STILL_S and not check.glimpses
            if check.walkers or is_still or frame.time_s >= WATCH_S:
                break
    for result in pipeline.flush():
        check.note(result)
    check.check_orientation()
    return check.warning()
