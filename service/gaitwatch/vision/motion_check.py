"""Looks for motion in predicted pictures that are decoded without those they refer to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, tee
from typing import NamedTuple

import cv2
import numpy as np

from gaitwatch.arrays import Flags, Floats, Image
from gaitwatch.video.decoder import Peek
from gaitwatch.video.source import Packet
from gaitwatch.video.vectors import motion_vectors
from gaitwatch.vision.change import ChangeDetector
from gaitwatch.vision.gate_settings import GateSettings
from gaitwatch.vision.persistence import Motion, Persistence
from gaitwatch.vision.thumbnail import thumbnail_size
from gaitwatch.vision.travel_check import TravelCheck

Peeker = Callable[..., Peek | None]


class BufferedPacket(NamedTuple):
    """A packet with its time on the packets' clock."""

    packet: Packet
    at_s: float


class Prediction(NamedTuple):
    """What a predicted picture adds to those before it."""

    residual: Image  # on flat grey, and small, so that the decoder can use its picture again
    vectors: Floats | None


class Undecodable(Exception):
    """A packet gave no picture, so anything may be in it."""


class MotionCheck:
    """Goes by residuals, and by motion vectors as well where a walker could hide from those."""

    def __init__(self, changes: ChangeDetector, has_vectors: bool, settings: GateSettings) -> None:
        self._changes = changes
        self._has_vectors = has_vectors
        self._settings = settings
        self._travel = TravelCheck(settings)
        self._in_residuals = Persistence()
        self._in_vectors = Persistence()
        self._in_bursts = Persistence()
        self._last = Motion.NONE

    def motion_in(self, recent: Sequence[BufferedPacket], peek: Peeker) -> Motion:
        """`recent` holds the packets of the last `travel_span_s`. FAINT asks for another check soon."""
        settings = self._settings
        now_s = recent[-1].at_s
        sampled = [packet for packet, at_s in recent if now_s - at_s < settings.sample_s]
        earlier = [each.packet for each in recent[: len(recent) - len(sampled)]]
        sampled.sort(key=lambda packet: packet.size, reverse=True)
        for_residuals, for_vectors = tee(self._predictions(sampled, peek))
        try:
            motion, suspects = self._residual_motion(for_residuals)
            if not self._has_vectors:
                return Motion.CLEAR if motion is Motion.FAINT else motion
            if motion is Motion.CLEAR and not self._changes.is_restless:
                return motion
            motions = {self._in_residuals.judge(suspects)}
            if self._changes.is_restless or {motion, self._last} != {Motion.NONE}:
                interval_s = (now_s - recent[0].at_s) / max(len(recent) - 1, 1)
                motions.add(self._travel_motion(chain(for_vectors, self._predictions(earlier[::-1], peek)), interval_s))
        except Undecodable:
            return Motion.CLEAR
        self._last = max(motions)
        return self._last

    def motion_in_burst(self, packets: Sequence[Packet], peek: Peeker) -> Motion:
        """Consecutive packets add up to a change over a longer time, in which a faint or slow walker shows too."""
        if (peeked := peek(*packets)) is None:
            return Motion.CLEAR
        return self._in_bursts.judge(self._changes.motion_in_burst(_residual(peeked)))

    def learn_unrest(self, packets: Sequence[Packet], peek: Peeker) -> None:
        """From neighbouring packets in which nobody was found."""
        length = self._settings.travel_packets
        if len(packets) < length * self._settings.unrest_samples:
            return
        starts = np.linspace(0, len(packets) - length, self._settings.unrest_samples, dtype=int)
        try:
            runs = [
                [(self._changes.levels(each.residual), each.vectors) for each in self._predictions(run, peek)]
                for run in (packets[start : start + length] for start in starts)
            ]
        except Undecodable:
            return
        self._changes.learn_residuals([levels for run in runs for levels, _ in run])
        self._travel.learn([[vectors for _, vectors in run if vectors is not None] for run in runs])

    def _residual_motion(self, predictions: Iterator[Prediction]) -> tuple[Motion, Flags | None]:
        judged = (self._changes.motion_in(each.residual) for each in predictions)
        first = next(judged, (Motion.UNKNOWN, None))
        if first[0] is not Motion.FAINT:
            return first
        is_confirmed = any(next(judged, first)[0] is not Motion.NONE for _ in range(self._settings.confirmations))
        return first if is_confirmed else (Motion.NONE, None)

    def _travel_motion(self, predictions: Iterator[Prediction], interval_s: float) -> Motion:
        suspects = self._travel.suspects((each.vectors for each in predictions if each.vectors is not None), interval_s)
        return Motion.UNKNOWN if suspects is None else self._in_vectors.judge(suspects)

    def _predictions(self, packets: Iterable[Packet], peek: Peeker) -> Iterator[Prediction]:
        return filter(None, (self._prediction(peek(packet)) for packet in packets))

    def _prediction(self, peeked: Peek | None) -> Prediction | None:
        """Whenever its frame number wraps, H.264 gives a blank or a stale picture, with no vectors."""
        if peeked is None:
            raise Undecodable
        vectors = motion_vectors(peeked.picture)
        return None if self._has_vectors and vectors is None else Prediction(_residual(peeked), vectors)


def _residual(peeked: Peek) -> Image:
    """Not averaged, since a walker leaves only thin lines."""
    return cv2.resize(peeked.frame.luma, thumbnail_size(*peeked.frame.size))
