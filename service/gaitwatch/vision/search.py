"""Chooses which moving blobs to search for a person, since each costs runs of the segmenter."""

import numpy as np

from gaitwatch.vision.box import Box
from gaitwatch.vision.settings import SearchSettings


class BlobSelector:
    """Prefers large blobs, and remembers those that held nobody."""

    def __init__(self, settings: SearchSettings) -> None:
        self._settings = settings
        self._empty: list[tuple[float, Box]] = []  # with the time at which each was tried
        self._small_blob_s = -np.inf  # when one last had its turn

    def select(self, blobs: list[Box], now_s: float) -> list[Box]:
        """`blobs` come largest first."""
        settings = self._settings
        self._empty = [(tried_s, box) for tried_s, box in self._empty if now_s - tried_s < settings.retry_after_s]
        clutter = [box.area * np.exp((tried_s - now_s) / settings.clutter_decay_s) for tried_s, box in self._empty]
        min_area = settings.growth * max(clutter, default=0)
        selected = [blob for blob in blobs[: settings.largest_blobs] if blob.area > min_area]
        if now_s - self._small_blob_s >= settings.small_blob_every_s:
            self._small_blob_s = now_s
            untried = (blob for blob in blobs[len(selected) :] if blob.h > blob.w and not self._was_empty(blob))
            if small := next(untried, None):
                selected.append(small)
        return selected

    def note_empty(self, blob: Box, now_s: float) -> None:
        self._empty.append((now_s, blob))

    def _was_empty(self, blob: Box) -> bool:
        return any(blob.iou(box) > self._settings.same_blob_iou for _, box in self._empty)
