"""A scene of masks that someone else has cut, with the specks and split bodies that such masks have."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.video.frame import Frame
from gaitwatch.vision.box import Box
from gaitwatch.vision.sampling import resample_smoothly
from gaitwatch.vision.scene import Segmentation
from gaitwatch.vision.window import WINDOW_SIZE, Position, Window

NO_PICTURE = np.zeros((0, *WINDOW_SIZE[::-1]), np.uint8)
MAX_PIECES = 40  # the largest; bounds the cost of a noisy mask
SPECK_SHARE = 0.015  # of the body's area
STRAY_SHARE = 0.2  # of the largest body's area: less is clutter
MAX_SPLIT = 0.35  # of the height, between a body and a piece above or below it
FULL_SPLIT_SHARE = 1 / 6  # of the body's area: a smaller piece must be nearer to count as a head or a foot
SIDE_REACH = 0.12  # of the height, beside the body's box
MAX_SLENDERNESS = 6.5  # height over width


@dataclass
class Body:
    """The pieces of a mask that make up one person."""

    pieces: list[Floats]
    box: Box
    area: float

    def absorb(self, piece: Floats, box: Box, area: float) -> bool:
        """Whether the piece belongs to this body. If so it is added, or dropped if it is a speck."""
        left, top = min(self.box.x, box.x), min(self.box.y, box.y)
        joint = Box(left, top, max(self.box.right, box.right) - left, max(self.box.bottom, box.bottom) - top)
        beside = abs(box.centre_x - self.box.centre_x) < self.box.w / 2 + SIDE_REACH * joint.h
        split = joint.h - self.box.h - box.h
        near = split < MAX_SPLIT * joint.h * min(1.0, area / self.area / FULL_SPLIT_SHARE)
        if not (beside and near and joint.h < MAX_SLENDERNESS * joint.w):
            return False
        if area > SPECK_SHARE * self.area:
            self.pieces.append(piece)
            self.box = joint
            self.area += area
        return True


class MaskScene:
    """Frames whose only plane is a mask. Each body in it counts as motion."""

    def show(self, frame: Frame) -> None:
        self._mask = frame.luma
        self._bodies = _bodies(frame.luma)

    def is_shaking(self) -> bool:
        return False

    def camera_moves(self) -> bool:
        return False

    def camera_is_still(self) -> bool:
        return True

    def motion(self, people: Image) -> Image:
        motion = np.zeros_like(people)
        for body in self._bodies:
            motion[body.box.scaled(people.shape[1] / self._mask.shape[1]).slices()] = 255
        return motion

    def segment(self, positions: Sequence[Position]) -> list[Segmentation]:
        return [self._segment(position) for position in positions]

    def _segment(self, position: Position) -> Segmentation:
        nothing = np.zeros(WINDOW_SIZE[::-1], np.uint8)
        body = max(self._bodies, key=lambda body: body.box.iou(position.box()), default=None)
        if body is None or not body.box.shared_area(position.box()):
            return Segmentation(Window.around(position), nothing, nothing, NO_PICTURE)
        rows, columns = body.box.slices()
        own = np.zeros_like(self._mask[rows, columns])
        cv2.drawContours(own, body.pieces, -1, 255, cv2.FILLED, offset=(-columns.start, -rows.start))
        own &= self._mask[rows, columns]
        moments = cv2.moments(own)
        centre_x = columns.start + moments["m10"] / moments["m00"]
        window = Window.around(Position(centre_x, body.box.centre_y, body.box.h))
        to_own = window.to_frame()
        to_own[:2, 2] -= columns.start, rows.start
        return Segmentation(window, resample_smoothly(own, to_own, WINDOW_SIZE), nothing, NO_PICTURE)

    def crop(self, window: Window) -> Image:
        """The mask is the only plane."""
        return resample_smoothly(self._mask, window.to_frame(), window.size)[None]

    def learn(self, motion: Image, people: Image) -> None:
        """Ready-made masks have no background."""


def _bodies(mask: Image) -> list[Body]:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    pieces = sorted(((cv2.contourArea(each) + 1, each) for each in contours), key=lambda piece: -piece[0])
    bodies: list[Body] = []
    for area, piece in pieces[:MAX_PIECES]:
        box = Box(*cv2.boundingRect(piece))
        if not any(body.absorb(piece, box, area) for body in bodies):
            bodies.append(Body([piece], box, area))
    upright = [body for body in bodies if body.box.h > body.box.w]
    return [body for body in upright if body.area > STRAY_SHARE * max(each.area for each in upright)]
