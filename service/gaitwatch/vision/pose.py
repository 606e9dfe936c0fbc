"""Runs the pose network, which cuts a person out of a single picture."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.runtime.networks import network
from gaitwatch.video.frame import Frame
from gaitwatch.vision.sampling import resample, resample_smoothly
from gaitwatch.vision.window import Position, Window

SIZE = 256  # of the network's square window
PERSON_SHARE = 0.74  # of that, as in the network's training
HIPS, ABOVE_HEAD = 33, 34  # the joints that say where the next window belongs
HEIGHT_PER_RADIUS = 1.85  # the radius is the distance between those two


class Pose(NamedTuple):
    """What the network makes of one window."""

    presence: float  # the chance that there is a person
    position: Position  # by their joints, also if they reach beyond the window
    lean_deg: float  # from upright, 0 to 180
    mask: Image
    to_frame: Floats  # 3×3, from the mask

    def mask_in(self, window: Window) -> Image:
        return resample_smoothly(self.mask, np.linalg.solve(self.to_frame, window.to_frame()), window.size)


def estimate_pose(frame: Frame, position: Position) -> Pose:
    """Finds someone within a third of the height of `position`, and from half to one and a half times as tall."""
    pixel = position.height / PERSON_SHARE / SIZE
    half = pixel * SIZE / 2
    to_frame = Window(position, position.centre_x - half, position.centre_y - half, pixel, (SIZE, SIZE)).to_frame()
    mask, presence, joints = network("person").run(None, {"input": _rgb_crop(frame, to_frame)[None]})
    hips, above_head = joints[[HIPS, ABOVE_HEAD]] * pixel + to_frame[:2, 2]
    across, down = (above_head - hips).tolist()
    found = Position(float(hips[0]), float(hips[1]), HEIGHT_PER_RADIUS * math.hypot(across, down))
    return Pose(float(presence[0]), found, abs(math.degrees(math.atan2(across, -down))), mask, to_frame)


def _rgb_crop(frame: Frame, to_frame: Floats) -> Image:
    """Black beyond the frame's edge."""
    luma = resample_smoothly(frame.luma, to_frame, (SIZE, SIZE))
    chroma = [resample(plane, to_frame / 2, (SIZE, SIZE), cv2.BORDER_REPLICATE) for plane in frame.planes[1:]]
    picture = Frame(frame.time_s, (luma, *chroma)).to_bgr()
    picture[luma == 0] = 0
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
