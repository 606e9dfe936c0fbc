"""Measures the person in a segmented window, and judges whether their outline is fit for gait."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.vision.box import Box
from gaitwatch.vision.scene import Segmentation
from gaitwatch.vision.settings import DetectorSettings
from gaitwatch.vision.silhouette import Flaw, Silhouette
from gaitwatch.vision.thumbnail import JOINING_KERNEL
from gaitwatch.vision.window import COLUMNS, PERSON_ROWS, ROWS, Position

CLOTHES_LEVEL = 200  # of the mask: below it, a pixel is partly background
CLOTHES_ROWS = (slice(ROWS // 5, ROWS // 2), slice(ROWS * 3 // 5, ROWS * 7 // 8))  # the trunk, the legs
# In window pixels. A box is only known to one, so it is at an edge when it is a little more than that away.
EDGE_REACH_PX, TIGHT_CROP_REACH_PX = 1.2, 1.5
RIM_PX = 2
CONTACT_KERNEL = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Detection:
    """One person found in one frame."""

    silhouette: Silhouette
    position: Position
    confidence: float  # 0 to 1: the mask's mean where it is set
    well_framed: bool  # otherwise a window at `position` would give a better mask
    segmentation: Segmentation

    def colours(self) -> Floats:
        """Mean YUV of the upper and the lower body, to tell people apart after they cross."""
        solid = above(self.segmentation.person, CLOTHES_LEVEL)
        planes = self.segmentation.picture
        return np.array([cv2.mean(plane[rows], solid[rows])[0] for plane in planes for rows in CLOTHES_ROWS])


class Edges(NamedTuple):
    """Which edges, of the frame or of a window, cut a body."""

    top: bool = False
    bottom: bool = False
    side: bool = False

    @property
    def downwards(self) -> int:
        """Where the rest of the body lies: 1 below, -1 above, 0 on both sides or neither."""
        return int(self.bottom) - int(self.top)


def measure(
    segmentation: Segmentation, time_s: float, frame_size: tuple[int, int], settings: DetectorSettings
) -> Detection | None:
    """None if the window holds nobody."""
    window = segmentation.window
    solid = above(segmentation.person)
    if cv2.countNonZero(solid) < settings.min_area_px:
        return None
    if settings.drops_specks:
        solid = _without_specks(solid, settings)
    left, top, columns, rows = cv2.boundingRect(solid)
    box = window.box_in_frame(Box(left, top, columns, rows))
    if box.h < settings.min_tracked_height_px / 2:  # a piece of someone who could be followed is larger
        return None
    tight = np.s_[top : top + rows, left : left + columns]
    mask = segmentation.person[tight].copy()
    moments = cv2.moments(solid[tight], binaryImage=True)
    cut = _cut_by_frame(solid[tight], box, frame_size, settings)

    sure_rows = _sure_rows(mask, settings)
    overflow = Edges(top=top == 0, bottom=top + sure_rows == ROWS)
    centre_x = window.left + (left + moments["m10"] / moments["m00"] + 0.5) * window.pixel
    position = whole_body(box._replace(h=sure_rows * window.pixel), centre_x, cut, frame_size, settings, overflow)

    flaw = None
    if any(cut) or any(overflow):
        flaw = Flaw.CUT
    elif _contact_px(solid, segmentation.others) > settings.merged_contact * moments["m00"]:
        flaw = Flaw.MERGED
    elif box.h < settings.min_height_px:
        flaw = Flaw.TINY
    confidence = cv2.mean(segmentation.person, solid)[0] / 255
    inside = not any(overflow) and left > 0 and left + columns < COLUMNS
    well_framed = inside and window.position.frames(position)
    return Detection(Silhouette(time_s, box, mask, flaw), position, confidence, well_framed, segmentation)


def with_track_prior(segmentation: Segmentation, settings: DetectorSettings) -> Segmentation:
    """Raises the odds of a mask that is unsure all over, for a window in which someone is expected."""
    sure = cv2.countNonZero(above(segmentation.person, settings.sure_level))
    faint = cv2.countNonZero(above(segmentation.person, settings.faint_level))
    if sure >= settings.min_sure_share * faint:
        return segmentation
    return segmentation._replace(person=cv2.LUT(segmentation.person, _odds_table(settings.tracked_odds)))


def whole_body(
    visible: Box,
    centre_x: float,
    cut: Edges,
    frame_size: tuple[int, int],
    settings: DetectorSettings,
    overflow: Edges | None = None,
) -> Position:
    """Where a person probably stands, given the part that the frame (`cut`) and the window (`overflow`) show."""
    max_height = settings.max_height_per_frame * frame_size[1]
    height = visible.h
    if cut.top or cut.bottom:
        by_width = min(settings.height_per_width * visible.w, settings.max_height_per_visible * visible.h, max_height)
        height = max(visible.h, by_width)
    centre_y = visible.centre_y + (height - visible.h) / 2 * cut.downwards
    if overflow is not None and any(overflow):
        centre_y += settings.overflow_shift * height * overflow.downwards
        height = min(height * settings.overflow_growth, max_height)
    return Position(centre_x, centre_y, max(height, settings.min_tracked_height_px))


@cache
def _odds_table(factor: float) -> Image:
    """For each level, the one whose odds are `factor` times as high."""
    levels = np.arange(256)
    return np.asarray(np.round(255 * factor * levels / (255 + (factor - 1) * levels)), np.uint8)


def _sure_rows(mask: Image, settings: DetectorSettings) -> int:
    """How many of the mask's rows to believe, from the top."""
    _, top, _, rows = cv2.boundingRect(above(mask, settings.sure_level))
    return min(len(mask), top + rows + settings.max_unsure_rows) if rows else len(mask)


def _without_specks(solid: Image, settings: DetectorSettings) -> Image:
    pieces, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(pieces) == 1:
        return solid
    groups, _ = cv2.findContours(cv2.dilate(solid, JOINING_KERNEL), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    min_area = settings.min_fragment_share * max(map(cv2.contourArea, groups))
    specks = [group for group in groups if cv2.contourArea(group) < min_area]
    cv2.drawContours(solid, specks, -1, 0, cv2.FILLED)
    return solid


def _cut_by_frame(solid: Image, box: Box, frame_size: tuple[int, int], settings: DetectorSettings) -> Edges:
    """`solid` covers `box` exactly."""
    width, height = frame_size
    pixel = box.h / len(solid)
    if settings.accepts_tight_crops and max(box.y, height - box.bottom) < TIGHT_CROP_REACH_PX * pixel:
        return Edges()
    reach = max(1.0, EDGE_REACH_PX * pixel)

    def cuts(distance: float, rim: Image, contact: float) -> bool:
        return distance < reach and int(np.count_nonzero(rim.any(axis=0))) > contact * PERSON_ROWS

    top = cuts(box.y, solid[:RIM_PX], settings.top_contact)
    bottom = cuts(height - box.bottom, solid[-RIM_PX:], settings.bottom_contact)
    left = cuts(box.x, solid.T[:RIM_PX], settings.side_contact)
    right = cuts(width - box.right, solid.T[-RIM_PX:], settings.side_contact)
    return Edges(top, bottom, left or right)


def _contact_px(solid: Image, others: Image) -> int:
    """How many of the person's pixels touch another mover."""
    others = above(others)
    if not cv2.countNonZero(others):
        return 0
    return cv2.countNonZero(cv2.dilate(others, CONTACT_KERNEL) & solid)
