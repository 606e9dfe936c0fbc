"""Detects lost video in the decoders' logs.

After a lost H.264 frame or a broken H.265 slice, FFmpeg carries on and marks the smeared pictures as
sound. Its strict mode would say so, but it also rejects the harmless faults that many cameras send.
"""

import logging
import re
from collections.abc import Iterable

import av

# H.265 NAL units below 32 are slices.
LOSS = re.compile(r"Frame num gap|undecodable NALU: ([12]?\d|3[01])\b")


def start_listening() -> None:
    """Affects the whole process, so it is for camera workers only."""
    logger = logging.getLogger("libav")
    logger.propagate = False  # the log holds URLs, and so passwords
    logger.addHandler(logging.NullHandler())
    av.logging.set_skip_repeated(False)
    av.logging.set_level(av.logging.DEBUG)


def reports_loss(log: Iterable[tuple[int, str, str]]) -> bool:
    return any(LOSS.search(message) for _, _, message in log)
