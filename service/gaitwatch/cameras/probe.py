"""Tries a camera once, before it is saved. Runs in a worker process."""

import time

from gaitwatch.cameras.messages import Assignment
from gaitwatch.cameras.receiver import open_source
from gaitwatch.cameras.worker import NO_PICTURE, NO_PICTURE_AFTER_S
from gaitwatch.errors import InputError
from gaitwatch.schema.cameras import StreamFacts
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.timeline import Timeline

FRAMES = 10


def probe(assignment: Assignment) -> StreamFacts:
    deadline_s = time.monotonic() + NO_PICTURE_AFTER_S
    with open_source(assignment) as source:
        decoder = Decoder(source.stream, Timeline(keep_gaps=False))
        frames: list[Frame] = []
        for packet in source.packets():
            frames += decoder.decode(packet)
            if len(frames) >= FRAMES or time.monotonic() > deadline_s:
                break
        if len(frames) < 2:
            raise InputError("unsupported_codec", NO_PICTURE)
        fps = (len(frames) - 1) / (frames[-1].time_s - frames[0].time_s)
        width, height = frames[-1].size
        return StreamFacts(codec=source.stream.codec_context.name, width=width, height=height, fps=round(fps, 1))
