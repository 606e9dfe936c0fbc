"""Crops of windows in, masks out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gaitwatch.arrays import Image
from gaitwatch.runtime.networks import network


class Masks(NamedTuple):
    """What a segmenter finds in one crop. Each is (rows, columns), from 0 to 255."""

    person: Image  # the one in the middle
    others: Image  # whatever else moves


class Segmenter(Protocol):
    """Cuts people out. It keeps no state, so crops may come from any frames, at any time."""

    def segment(self, crops: Sequence[Image]) -> list[Masks]:
        """Each crop is (6, rows, columns): Y, U and V of the frame, then of the background."""


class NetworkSegmenter:
    """A shipped mask network, which is loaded at its first use."""

    def __init__(self, name: str = "silhouette") -> None:
        self._name = name

    def segment(self, crops: Sequence[Image]) -> list[Masks]:
        session = network(self._name)
        outputs = [session.run(None, {"input": crop[None]})[0][0] for crop in crops]
        return [Masks(person, others) for person, others in outputs]
