"""Finds which way up a picture is, by showing the pose network what moves in it, turned each way."""

import math
from collections import Counter, deque

import cv2
import numpy as np

from gaitwatch.arrays import above
from gaitwatch.gait.reasons import Certainty, Fault, Reason
from gaitwatch.video.corrections import ROTATIONS
from gaitwatch.video.frame import Frame
from gaitwatch.video.presentation import AS_STORED
from gaitwatch.vision.box import Box
from gaitwatch.vision.pose import PERSON_SHARE, estimate_pose
from gaitwatch.vision.sampling import resample
from gaitwatch.vision.thumbnail import thumbnail
from gaitwatch.vision.window import Position

SAMPLE_EVERY_S = 0.3  # a walker moves by about their own width
MAX_HELD_PIXELS = 25e6  # of samples not yet looked at: most never are, since someone walks upright first
MOTION_LEVELS = 12  # grey levels: more than noise
# Of the greatest change, by turns: the higher leaves out shadows, and the lower keeps a shirt that matches the wall.
MOTION_SHARES = (0.25, 0.25, 0.12)
JOINING_KERNEL = np.ones((13, 13), np.uint8)  # of the thumbnail: only a body's edges change
MIN_LENGTH_PX = 36  # of the frame
CROP_PX = 160
MAX_CROPS = 12  # each costs four runs of the network
MIN_PRESENCE, MAX_LEAN_DEG = 0.85, 25
MIN_SLENDERNESS = 1.3  # height over width, in mid-stride
SURE_LEVEL, FAINT_LEVEL = 200, 50  # of the mask
CROPS_PER_VOTE = 5  # for a turn to be worth trying: a short pass may show a whole body only once
UPRIGHT_LEAD = 4  # votes, to stop early: the network sees an upright figure in a few that are upside down
CLEAR_VOTES, CLEAR_SHARE = 4, 0.75  # crops; of all the votes


class OrientationCheck:
    """Keeps a few crops of what moves. It cuts them as late as it can, and runs the network only when asked."""

    def __init__(self) -> None:
        self._crops: list[Frame] = []
        self._held: deque[Frame] = deque()
        self._sampled_s = -math.inf
        self._before = np.zeros((0, 0), np.uint8)
        self._movers = 0
        self._keep_every = 1

    def add(self, frame: Frame) -> None:
        if frame.time_s - self._sampled_s < SAMPLE_EVERY_S:
            return
        self._sampled_s = frame.time_s
        self._held.append(frame)
        if len(self._held) * frame.luma.size > MAX_HELD_PIXELS:
            self._cut(self._held.popleft())

    def crops(self) -> list[Frame]:
        while self._held:
            self._cut(self._held.popleft())
        return self._crops

    def fault(self) -> Fault | None:
        """Its value is the degrees clockwise that would stand people up. None if they are upright, or unseen."""
        votes: Counter[int] = Counter()
        crops = self.crops()
        for crop in crops if len(crops) >= CLEAR_VOTES else ():
            scores = {degrees: _uprightness(crop, degrees) for degrees in ROTATIONS}
            if any(scores.values()):
                votes[max(scores, key=scores.__getitem__)] += 1
            if 2 * votes[0] - votes.total() >= UPRIGHT_LEAD:
                return None
        best = max(ROTATIONS[1:], key=votes.__getitem__)
        if votes[best] < max(votes[0], len(crops) // CROPS_PER_VOTE, 1):
            return None
        is_clear = votes[best] >= max(CLEAR_VOTES, CLEAR_SHARE * votes.total())
        return Fault(Reason.ROTATED, best, Certainty.MEASURED if is_clear else Certainty.SUSPECTED)

    def _cut(self, frame: Frame) -> None:
        if (box := self._largest_mover(frame)) is None:
            return
        if self._movers % self._keep_every == 0:
            self._crops.append(_crop(frame, box))
        self._movers += 1
        if len(self._crops) > MAX_CROPS:  # so that those kept are spread over all that was seen
            self._crops = self._crops[::2]
            self._keep_every *= 2

    def _largest_mover(self, frame: Frame) -> Box | None:
        before = self._before
        self._before = seen = thumbnail(frame.luma)
        if before.shape != seen.shape:
            return None
        change = cv2.absdiff(seen, before)
        share = MOTION_SHARES[self._movers % len(MOTION_SHARES)]
        moved = above(change, max(MOTION_LEVELS, share * float(change.max())))
        moved = cv2.morphologyEx(moved, cv2.MORPH_CLOSE, JOINING_KERNEL)
        contours, _ = cv2.findContours(moved, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if not contours:
            return None
        box = Box(*cv2.boundingRect(max(contours, key=cv2.contourArea))).scaled(len(frame.luma) / len(seen))
        return box if max(box.w, box.h) >= MIN_LENGTH_PX else None


def _uprightness(crop: Frame, degrees: int) -> float:
    """The network often finds someone upright whichever way a crop is turned, but only one way is its mask crisp."""
    turned = Frame(crop.time_s, tuple(map(AS_STORED.rotated(degrees).apply, crop.planes)))
    pose = estimate_pose(turned, Position(CROP_PX / 2, CROP_PX / 2, CROP_PX * PERSON_SHARE))
    _, _, width, height = cv2.boundingRect(above(pose.mask))
    if pose.presence < MIN_PRESENCE or pose.lean_deg > MAX_LEAN_DEG or height <= MIN_SLENDERNESS * width:
        return 0.0
    return cv2.countNonZero(above(pose.mask, SURE_LEVEL)) / cv2.countNonZero(above(pose.mask, FAINT_LEVEL))


def _crop(frame: Frame, box: Box) -> Frame:
    side = max(box.w, box.h) / PERSON_SHARE
    pixel = side / CROP_PX
    to_frame = np.array([[pixel, 0, box.centre_x - side / 2], [0, pixel, box.centre_y - side / 2]])
    luma, *chroma = frame.planes
    to_chroma = to_frame * (1, 1, 0.5)
    halves = (resample(plane, to_chroma, (CROP_PX // 2,) * 2, cv2.BORDER_REPLICATE) for plane in chroma)
    return Frame(frame.time_s, (resample(luma, to_frame, (CROP_PX,) * 2), *halves))
