"""Tries a camera once, before it is saved. Runs in a worker process."""

import time
from dataclasses import dataclass

from gaitwatch.cameras.messages import Assignment
from gaitwatch.cameras.receiver import open_source
from gaitwatch.cameras.worker import NO_PICTURE, NO_PICTURE_AFTER_S
from gaitwatch.errors import InputError
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.timeline import Timeline

FRAMES = 10


@dataclass(frozen=True)
class StreamFacts:
    codec: str
    width: int
    height: int
    fps: float


def probe(assignment: Assignment) -> StreamFacts:
    deadline_s = time.monotonic() + NO_PICTURE_AFTER_S
    with open_source(assignment) as source:
        decoder, frames = Decoder(source.stream, Timeline(keep_gaps=False)), []
        for packet in source.packets():
            frames += decoder.decode(packet)
            if len(frames) >= FRAMES or time.monotonic() > deadline_s:
                break
        if len(frames) < 2:
            raise InputError("unsupported_codec", NO_PICTURE)
        fps = (len(frames) - 1) / (frames[-1].time_s - frames[0].time_s)
        return StreamFacts(source.stream.codec_context.name, *frames[-1].size, round(fps, 1))
