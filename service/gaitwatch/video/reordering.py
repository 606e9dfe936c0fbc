"""Dates B-frames in files that store no display times.

AVI and ASF, and MP4 or MKV made from a raw stream, stamp their packets in decoding order. The decoder still
gives the pictures in display order, so the nth picture is shown at the time of the nth packet.
"""

from collections import deque

import av

from gaitwatch.video.source import Packet

MAX_PENDING = 32  # packets; H.264 and H.265 delay a picture by 16 at most


class DisplayOrder:
    """Hands the packets' timestamps to the pictures in turn, until a stream shows that it has display times."""

    def __init__(self) -> None:
        self._pending: deque[int] = deque(maxlen=MAX_PENDING)
        self._has_display_times = False

    def add(self, packet: Packet) -> None:
        if packet.pts is None or packet.is_discard or self._has_display_times:
            return
        if self._pending and packet.pts < self._pending[-1]:
            self._has_display_times = True
        self._pending.append(packet.pts)

    def clear(self) -> None:
        self._pending.clear()

    def pts_of(self, picture: av.VideoFrame, has_b_frames: bool) -> int | None:
        if picture.pts is None or self._has_display_times:
            return picture.pts
        # An interlaced picture may take two packets.
        is_in_place = picture.key_frame or picture.interlaced_frame or not has_b_frames
        while is_in_place and self._pending and self._pending[0] < picture.pts:
            self._pending.popleft()  # its packet gave no picture
        return self._pending.popleft() if self._pending else picture.pts
