"""The empty scene: learned wherever nobody is, and kept in line with the camera."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitwatch.arrays import Image, above
from gaitwatch.video.frame import Frame
from gaitwatch.vision.alignment import Alignment
from gaitwatch.vision.thumbnail import thumbnail

REFRESH_S = 0.45
REFRESH_WEIGHT = 0.5  # of the new frame
# A change that is no person joins the background: soon if it is still, like a ghost or a parked car,
# and late if it keeps moving, like leaves or someone edging into view.
ABSORB_STILL_S, ABSORB_MOVING_S = 0.9, 6.0
MOVING_MULTIPLE = 2  # of the threshold: a change since the last refresh that shows movement
MOVING_KERNEL = np.ones((9, 9), np.uint8)
MIN_CHANGE_LEVELS = 7
NOISE_MULTIPLE = 5.0  # of the median change
NOISE_SAMPLE_STEP_PX = 5
MAX_THRESHOLD_RISE = 2  # grey levels at a time, so that one bad frame does not blind the next
UNSETTLED_SHARE = 0.01  # of the picture changed outside people: look for camera movement
GHOST_SHARE = 0.005  # of the picture: so much is absorbed at once, since half a ghost is still motion
USUAL_MULTIPLE = 1.4  # of the share that alignment could not mend last time
UNSTEADY_FOR_S = 0.4
FLOODED_SHARE = 0.45  # changed even after that: the lights or the view have changed
ALIGNMENT_STEPS = 3
ALIGNMENT_GAIN = 0.93  # a step must shrink the difference at least to this share
MISFIT_CAP = 4  # times the threshold, so that someone not yet tracked counts for little
MISFIT_FLOOR = 0.5  # grey levels of rounding, which no alignment removes
MARGIN_KERNEL = np.ones((5, 5), np.uint8)


def median_planes(frames: Sequence[Frame]) -> list[Image]:
    """The per-pixel median. Sorts with whole-image minima and maxima, far faster than NumPy on bytes."""
    medians = []
    for planes in zip(*(frame.planes for frame in frames), strict=True):
        ordered = list(planes)
        for last in range(len(ordered) - 1, len(ordered) // 2 - 1, -1):
            for index in range(last):
                low, high = ordered[index : index + 2]
                ordered[index : index + 2] = cv2.min(low, high), cv2.max(low, high)
        medians.append(ordered[len(ordered) // 2].copy())
    return medians


def noise_threshold(change: Image) -> float:
    """The difference, in grey levels, that noise alone rarely exceeds."""
    return NOISE_MULTIPLE * float(np.median(change[::NOISE_SAMPLE_STEP_PX, ::NOISE_SAMPLE_STEP_PX]))


class Background:
    """A running average of the frames, in YUV planes, with the alignment that fits it to the present frame."""

    def __init__(self, planes: Sequence[Image]) -> None:
        self.planes = [plane.copy() for plane in planes]
        self.alignment: Alignment | None = None
        self._thumbnail = self._expected = thumbnail(self.planes[0])
        self.scale = self.planes[0].shape[1] / self._thumbnail.shape[1]  # frame pixels per thumbnail pixel
        self._changed_for_s = np.zeros(self._thumbnail.shape, np.float32)
        self._still_for_s = np.zeros_like(self._changed_for_s)
        self.seen = self._seen_before = self._thumbnail
        self.changed_share = 0.0  # of the latest thumbnail, `seen`: outside people, and before alignment
        self._threshold = float(MIN_CHANGE_LEVELS)
        self._refreshed_s = self._jolted_s = -np.inf
        self.unmended_share = 0.0  # changed for reasons that alignment cannot mend

    def is_unsteady(self, time_s: float) -> bool:
        return bool(time_s - self._jolted_s < UNSTEADY_FOR_S)

    def motion(self, frame: Frame, people: Image) -> Image:
        """A thumbnail mask of what differs from the background. `people` marks where tracked people are."""
        self.seen = seen = thumbnail(frame.luma)
        elsewhere = cv2.bitwise_not(people)
        change = cv2.absdiff(seen, self._expected)
        self.changed_share = share = self._changed_share(change, elsewhere)
        if share > UNSETTLED_SHARE + USUAL_MULTIPLE * self.unmended_share or self._refresh_due(frame):
            change = self._align(seen, change, people, elsewhere)
            self.unmended_share = self._changed_share(change, elsewhere)
            if share - self.unmended_share > UNSETTLED_SHARE:
                self._jolted_s = frame.time_s
            if self.unmended_share > FLOODED_SHARE:
                self._learn(frame, people, weight=1.0)
                change = cv2.absdiff(seen, self._expected)
                self.unmended_share = 0.0
            self._threshold = max(MIN_CHANGE_LEVELS, min(noise_threshold(change), self._threshold + MAX_THRESHOLD_RISE))
        return above(change, self._threshold)

    def update(self, frame: Frame, motion: Image, people: Image) -> None:
        if not self._refresh_due(frame):
            return
        elapsed_s = np.float32(min(frame.time_s - self._refreshed_s, 2 * REFRESH_S))
        moving = above(cv2.absdiff(self.seen, self._seen_before), MOVING_MULTIPLE * self._threshold)
        unexplained = motion > people
        still = unexplained > cv2.dilate(moving, MOVING_KERNEL)
        # Each pixel's timer runs while its condition holds, and is otherwise reset.
        self._changed_for_s = (self._changed_for_s + elapsed_s) * unexplained
        self._still_for_s = (self._still_for_s + elapsed_s) * still
        self._refreshed_s = frame.time_s
        self._seen_before = self.seen
        passing = motion * ((self._still_for_s < ABSORB_STILL_S) & (self._changed_for_s < ABSORB_MOVING_S))
        absorbing = np.count_nonzero(unexplained & (passing == 0)) > GHOST_SHARE * motion.size
        self._learn(frame, cv2.dilate(passing, MARGIN_KERNEL) | people, 1.0 if absorbing else REFRESH_WEIGHT)

    def _refresh_due(self, frame: Frame) -> bool:
        return bool(frame.time_s - self._refreshed_s >= REFRESH_S)

    def _changed_share(self, change: Image, within: Image) -> float:
        return cv2.countNonZero(cv2.bitwise_and(above(change, self._threshold), within)) / change.size

    def _align(self, seen: Image, change: Image, people: Image, elsewhere: Image) -> Image:
        def misfit(difference: Image) -> float:
            capped = cv2.threshold(difference, MISFIT_CAP * self._threshold, 0, cv2.THRESH_TRUNC)[1]
            return float(cv2.mean(capped, elsewhere)[0]) + MISFIT_FLOOR

        for _ in range(ALIGNMENT_STEPS):
            alignment = (self.alignment or Alignment()).refined(self._expected, seen, people)
            expected = alignment.exposed(alignment.moved(self._thumbnail))
            aligned_change = cv2.absdiff(seen, expected)
            if misfit(aligned_change) > ALIGNMENT_GAIN * misfit(change):
                break
            self.alignment = alignment
            self._expected = expected
            change = aligned_change
        return change

    def _learn(self, frame: Frame, hidden: Image, weight: float) -> None:
        """Blends the frame in, except where the thumbnail mask `hidden` is set."""
        if alignment := self.alignment:
            luma, u, v = self.planes
            self.planes = [alignment.exposed(alignment.moved(luma, self.scale))]
            self.planes += [alignment.moved(plane, self.scale / 2) for plane in (u, v)]
            self.alignment = None
        x, y, width, height = cv2.boundingRect(hidden)
        for learned, plane in zip(self.planes, frame.planes, strict=True):
            down, across = learned.shape[0] / hidden.shape[0], learned.shape[1] / hidden.shape[1]
            rows = slice(round(y * down), round((y + height) * down))
            columns = slice(round(x * across), round((x + width) * across))
            region = learned[rows, columns]
            kept = region.copy()
            cv2.addWeighted(learned, 1 - weight, plane, weight, 0, learned)
            if kept.size:
                keep = cv2.resize(
                    hidden[y : y + height, x : x + width], kept.shape[::-1], interpolation=cv2.INTER_NEAREST
                )
                cv2.copyTo(kept, keep, region)
        self._thumbnail = self._expected = thumbnail(self.planes[0])
