"""Finds which way up a picture is, by showing the pose network what moves in it, turned each way."""

import math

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
MOTION_LEVELS = 12  # grey levels: more than noise
JOINING_KERNEL = np.ones((13, 13), np.uint8)  # of the thumbnail: only a body's edges change
MIN_LENGTH_PX = 36  # of the frame
CROP_PX = 160
MAX_CROPS = 12  # each costs four runs of the network
MIN_PRESENCE, MAX_LEAN_DEG = 0.85, 25
# The network sees someone upright in about one crop in eight that has nobody so.
MIN_VOTES = 3
UPRIGHT_SHARE = 0.75  # of the crops: the other ways need not be tried
CLEAR_SHARE, CLEAR_LEAD = 0.5, 3  # of the crops; times the votes for upright


class OrientationCheck:
    """Keeps a few crops of what moves, which is cheap, and runs the network only when asked."""

    def __init__(self) -> None:
        self.crops: list[Frame] = []
        self._sampled_s = -math.inf
        self._before = np.zeros((0, 0), np.uint8)
        self._movers = 0
        self._keep_every = 1

    def add(self, frame: Frame) -> None:
        if frame.time_s - self._sampled_s < SAMPLE_EVERY_S:
            return
        self._sampled_s = frame.time_s
        if (box := self._largest_mover(frame)) is None:
            return
        if self._movers % self._keep_every == 0:
            self.crops.append(_crop(frame, box))
        self._movers += 1
        if len(self.crops) > MAX_CROPS:  # so that those kept are spread over all that was seen
            self.crops = self.crops[::2]
            self._keep_every *= 2

    def fault(self) -> Fault | None:
        """Its value is the degrees clockwise that would stand people up. None if they are upright, or unseen."""
        if len(self.crops) < MIN_VOTES or (upright := self._votes(0)) >= UPRIGHT_SHARE * len(self.crops):
            return None
        votes = {degrees: self._votes(degrees) for degrees in ROTATIONS[1:]}
        best, second = sorted(votes, key=votes.__getitem__, reverse=True)[:2]
        if votes[best] < max(MIN_VOTES, upright + 1):
            return None
        is_clear = votes[best] >= max(CLEAR_SHARE * len(self.crops), CLEAR_LEAD * upright, votes[second] + 1)
        return Fault(Reason.ROTATED, best, Certainty.MEASURED if is_clear else Certainty.SUSPECTED)

    def _votes(self, degrees: int) -> int:
        turn = AS_STORED.rotated(degrees)
        middle = Position(CROP_PX / 2, CROP_PX / 2, CROP_PX * PERSON_SHARE)
        poses = (estimate_pose(Frame(0, tuple(map(turn.apply, crop.planes))), middle) for crop in self.crops)
        return sum(pose.presence > MIN_PRESENCE and pose.lean_deg < MAX_LEAN_DEG for pose in poses)

    def _largest_mover(self, frame: Frame) -> Box | None:
        before = self._before
        self._before = seen = thumbnail(frame.luma)
        if before.shape != seen.shape:
            return None
        moved = cv2.morphologyEx(above(cv2.absdiff(seen, before), MOTION_LEVELS), cv2.MORPH_CLOSE, JOINING_KERNEL)
        contours, _ = cv2.findContours(moved, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if not contours:
            return None
        box = Box(*cv2.boundingRect(max(contours, key=cv2.contourArea))).scaled(len(frame.luma) / len(seen))
        return box if max(box.w, box.h) >= MIN_LENGTH_PX else None


def _crop(frame: Frame, box: Box) -> Frame:
    side = max(box.w, box.h) / PERSON_SHARE
    pixel = side / CROP_PX
    to_frame = np.array([[pixel, 0, box.centre_x - side / 2], [0, pixel, box.centre_y - side / 2]])
    luma, *chroma = frame.planes
    to_chroma = to_frame * (1, 1, 0.5)
    halves = (resample(plane, to_chroma, (CROP_PX // 2,) * 2, cv2.BORDER_REPLICATE) for plane in chroma)
    return Frame(frame.time_s, (resample(luma, to_frame, (CROP_PX,) * 2), *halves))
