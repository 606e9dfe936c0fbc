"""When the decoder may leave out H.264's deblocking filter, which is a sixth of its work.

Errors then build up until the next key frame. In large pictures with frequent key frames they stay too
small to change a mask; after 250 frames they cost a point or two of F1.
"""

from itertools import islice, pairwise

import av

from gaitwatch.video.source import Packet

MIN_PIXELS = 1280 * 720
MAX_GROUP = 64  # frames from one key frame to the next
INDEX_SAMPLE = 2000  # frames


class Deblocking:
    """Decides whether to skip the filter, from the longest group of pictures (GOP) seen so far.

    A file's index tells from the start. A camera has to show one short group first, and never a long one.
    """

    def __init__(self, stream: av.VideoStream) -> None:
        self._since_key: int | None = None
        self._longest = _longest_indexed_group(stream)
        self.is_skipped = self._is_dispensable(stream.codec_context)

    def add(self, packet: Packet, context: av.VideoCodecContext) -> None:
        """Takes each packet that is about to be decoded. A change only ever comes at a key frame."""
        if not packet.is_keyframe:
            if self._since_key is not None:
                self._since_key += 1
            return
        self._longest = max(self._longest, self._since_key or 0)
        self._since_key = 1
        self.is_skipped = self._is_dispensable(context)

    def _is_dispensable(self, context: av.VideoCodecContext) -> bool:
        return context.name == "h264" and is_large(context) and 0 < self._longest <= MAX_GROUP


def is_large(context: av.VideoCodecContext) -> bool:
    return context.width * context.height >= MIN_PIXELS


def _longest_indexed_group(stream: av.VideoStream) -> int:
    """0 if the index does not list every frame."""
    if not stream.frames or len(stream.index_entries) != stream.frames:
        return 0
    is_key = [entry.is_keyframe for entry in islice(stream.index_entries, INDEX_SAMPLE)]
    keys = [index for index, key in enumerate(is_key) if key]
    return max(after - before for before, after in pairwise([0, *keys, len(is_key)]))
