"""Notices that a camera thought to be fixed is moving, at no cost while the background fits the picture."""

import math

from gaitwatch.arrays import Image
from gaitwatch.vision.background import Background
from gaitwatch.vision.camera_motion import CameraMotion

MIN_CHANGED_SHARE = 0.02  # of the picture, outside people, that differs from the background
USUAL_MULTIPLE = 1.5  # times the share that gave the last false alarm: leaves and rain stay below that
USUAL_DECAY_S = 10.0
REST_S = 0.5  # after a false alarm
MIN_TRAVEL = 0.06  # of the picture in a second: the background's own alignment keeps up with less
SPOILED_SHARE = 0.2  # of the picture changed even after that: it has not kept up, however slowly the view moves
MIN_MOVING_STEPS = 3


class MotionAlarm:
    """After a large change in the picture, follows the optical flow for as long as that shows the view moving."""

    def __init__(self) -> None:
        self.is_raised = False
        self._motion: CameraMotion | None = None  # during a watch
        self._pictures = 0  # in this watch
        self._cleared_s = -math.inf  # when the last watch ended
        self._usual_share = 0.0

    def add(self, time_s: float, background: Background, people: Image) -> None:
        """Call after each `background.motion`."""
        changed_share = background.changed_share
        if self._motion is None:
            if not self._is_unusual(time_s, changed_share):
                return
            self._motion = CameraMotion()
            self._pictures = 0
        self._motion.add(time_s, background.seen, people)
        self._pictures += 1
        steps = self._motion.moving_steps()
        is_spoiled = background.unmended_share > SPOILED_SHARE
        self.is_raised = steps >= MIN_MOVING_STEPS and (is_spoiled or self._motion.travel() > MIN_TRAVEL)
        is_at_rest = 2 * steps < self._pictures - 1  # in most of the steps
        if is_at_rest and not self.is_raised:
            self._motion = None
            self._cleared_s = time_s
            self._usual_share = changed_share

    def _is_unusual(self, time_s: float, changed_share: float) -> bool:
        since_s = time_s - self._cleared_s
        usual_share = self._usual_share * math.exp(-since_s / USUAL_DECAY_S)
        return since_s > REST_S and changed_share > max(MIN_CHANGED_SHARE, USUAL_MULTIPLE * usual_share)
