"""Tries a camera once, before it is saved. Runs in a worker process."""

import time

from gaitwatch.cameras.messages import WorkerConfig
from gaitwatch.cameras.monitor import NO_PICTURE_AFTER_S
from gaitwatch.cameras.receiver import open_source
from gaitwatch.errors import InputError
from gaitwatch.schema.cameras import StreamFacts
from gaitwatch.video import loss
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.frame import Frame
from gaitwatch.video.stream_faults import without_picture
from gaitwatch.video.timeline import Timeline

FRAMES = 10


def probe(config: WorkerConfig) -> StreamFacts:
    loss.start_listening()
    with open_source(config) as source:
        deadline_s = time.monotonic() + NO_PICTURE_AFTER_S
        decoder = Decoder(source.stream, Timeline(keep_gaps=False))
        frames: list[Frame] = []
        key_frames = 0
        for packet in source.packets():
            key_frames += packet.is_keyframe
            frames += decoder.decode(packet)
            if len(frames) >= FRAMES or time.monotonic() > deadline_s:
                break
        if len(frames) < 2:
            raise InputError(*without_picture(key_frames))
        fps = (len(frames) - 1) / (frames[-1].time_s - frames[0].time_s)
        width, height = frames[-1].size
        return StreamFacts(codec=source.stream.codec_context.name, width=width, height=height, fps=round(fps, 1))
