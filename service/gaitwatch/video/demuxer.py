"""Reads a file's packets from a key frame on, and notices if the file was cut short."""

from collections.abc import Iterator
from itertools import chain
from typing import cast

import av

from gaitwatch.video.container import MATROSKA
from gaitwatch.video.source import Packet, Source, seconds

MISSING_TAIL_S = 0.5  # less than this is rounding
SEEK_BACK_S = (0, 2, 8, 32, 128)  # MPEG-TS has no index, so a seek may land after the key frame that is needed


class Demuxer:
    """The video packets of an open file. `is_cut` is known once they have run out."""

    def __init__(self, source: Source, file_size: int) -> None:
        self.is_cut = False
        self._source = source
        self._file_size = file_size
        self._packets = self._read()

    def __iter__(self) -> Iterator[Packet]:
        return self._packets

    def next_stamp_s(self) -> float:
        """The timestamp of the next packet, which stays unread."""
        packet = next(self._packets, None)
        if packet is None:
            return 0.0
        self._packets = chain([packet], self._packets)
        return seconds(packet.pts, packet.time_base) or 0.0

    def seek(self, stamp_s: float) -> bool:
        """Goes to a key frame at or before the timestamp. If that fails, the position is undefined."""
        stream = self._source.stream
        tick_s = (seconds(1, stream.time_base) or 0) * self._source.corrections.speed
        for back_s in SEEK_BACK_S if tick_s else ():
            try:
                self._source.container.seek(int((stamp_s - back_s) / tick_s), stream=stream)
            except (av.FFmpegError, OSError, OverflowError):
                return False
            packets = self._read()
            key = next((packet for packet in packets if packet.is_keyframe), None)
            key_s = seconds(key.pts, key.time_base) if key else None
            if key and key_s is not None and key_s <= stamp_s:
                self._packets = chain([key], packets)
                return True
        return False

    def _read(self) -> Iterator[Packet]:
        self.is_cut = False
        source = self._source
        stated_end_s = self._stated_end_s()
        end_s = 0.0
        # The stated end is that of the longest stream, which may be the sound.
        streams = tuple(source.container.streams) if stated_end_s else (source.stream,)
        try:
            for packet in source.container.demux(streams):
                if stated_end_s:
                    end_s = max(end_s, seconds((packet.pts or 0) + (packet.duration or 0), packet.time_base) or 0)
                if packet.size and packet.stream_index == source.stream.index:
                    yield source.timed(cast(Packet, packet))
        except (av.FFmpegError, OSError):
            self.is_cut = True
        else:
            self.is_cut = stated_end_s > end_s + MISSING_TAIL_S or self._index_outruns_file()

    def _stated_end_s(self) -> float:
        """Of formats that state their length up front, and whose readers stop quietly where the file does."""
        container, stream = self._source.container, self._source.stream
        if container.format.name in (MATROSKA, "flv"):
            return (container.duration or 0) / av.time_base
        if container.format.name == "avi":  # FFmpeg scales its duration to the size of the file
            return seconds(stream.frames, stream.time_base) or 0.0
        return 0.0

    def _index_outruns_file(self) -> bool:
        index = self._source.stream.index_entries
        return len(index) > 0 and index[-1].pos + index[-1].size > self._file_size
