"""Chooses which moving blobs are worth a look, since each look costs a run of the network."""

import numpy as np

from gaitwatch.vision.box import Box

LOOKS_AT_ONCE = 3
GROWTH = 1.4  # someone entering soon outgrows the clutter that was there before
CLUTTER_MEMORY_S = 1.5
ROUND_S = 0.35  # smaller blobs take turns at this pace, so that a lorry cannot hide a distant walker
FRUITLESS_FOR_S = 2.0
SAME_BLOB_IOU = 0.4


class Search:
    def __init__(self) -> None:
        self._fruitless: list[tuple[float, Box]] = []
        self._turn_s = -np.inf

    def choose(self, blobs: list[Box], now_s: float) -> list[Box]:
        """`blobs` come largest first."""
        self._fruitless = [(when_s, box) for when_s, box in self._fruitless if now_s - when_s < FRUITLESS_FOR_S]
        clutter = max(
            (box.area * np.exp((when_s - now_s) / CLUTTER_MEMORY_S) for when_s, box in self._fruitless), default=0
        )
        chosen = [blob for blob in blobs[:LOOKS_AT_ONCE] if blob.area > GROWTH * clutter]
        if now_s - self._turn_s >= ROUND_S:
            self._turn_s = now_s
            untried = (blob for blob in blobs[len(chosen) :] if blob.h > blob.w and not self._was_tried(blob))
            chosen += [blob for blob in [next(untried, None)] if blob]
        return chosen

    def note_fruitless(self, blob: Box, now_s: float) -> None:
        self._fruitless.append((now_s, blob))

    def _was_tried(self, blob: Box) -> bool:
        return any(blob.iou(box) > SAME_BLOB_IOU for _, box in self._fruitless)
