"""Finds one person near a guessed position, and judges what was found."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image, above
from gaitwatch.vision.box import Box
from gaitwatch.vision.scene import Layers, Scene
from gaitwatch.vision.silhouette import Flaw, Silhouette
from gaitwatch.vision.thumbnail import JOINING_KERNEL
from gaitwatch.vision.window import COLUMNS, PERSON_ROWS, ROWS, Guess

MIN_AREA_PX = 60  # of the window
SURE_LEVEL, UNSURE_ROWS = 170, 3
TRIES_TO_START, TRIES_TO_FOLLOW = 4, 2
# Clothes the shade of a shadow leave the network unsure of a whole body. A track knows better: odds times 3.
FAINT_LEVEL, DOUBTFUL_SHARE = 64, 0.6
BENEFIT_OF_DOUBT = np.array([round(255 * 3 * level / (255 + 2 * level)) for level in range(256)], np.uint8)
MIN_FRAGMENT_SHARE = 0.12  # of the largest piece
SECOND_BODY = 0.5  # of the first one's height
MIN_HEIGHT_PX = 42  # of the frame: below this, legs are two pixels wide
MIN_TRACKED_HEIGHT_PX = 14
# How much of the outline may lie on the frame's edge, in heights: a tuft of hair, a heel, a hand.
TOP_CONTACT, BOTTOM_CONTACT, SIDE_CONTACT = 0.11, 0.05, 0.12
HEIGHT_PER_WIDTH = 2.6  # a guess, for someone whose head or feet are out of view
MERGED_CONTACT = 0.05  # of the person's area that touches another mover
CONTACT_KERNEL = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Sighting:
    silhouette: Silhouette
    place: Guess
    confidence: float  # 0 to 1: the mask's mean where it is set
    settled: bool  # the person sat well in the window
    layers: Layers

    def colours(self) -> Floats:
        """Mean YUV of the upper and the lower body, to tell people apart after they cross."""
        solid = above(self.layers.person, 200)
        bands = (slice(ROWS // 5, ROWS // 2), slice(ROWS * 3 // 5, ROWS * 7 // 8))
        return np.array([cv2.mean(plane[band], solid[band])[0] for plane in self.layers.picture for band in bands])


def look(
    scene: Scene, guesses: Sequence[Guess], time_s: float, frame_size: tuple[int, int], expected: bool
) -> list[Sighting | None]:
    """Cut a window at each guess, and again at what it shows, until the person sits well in it."""
    sightings: list[Sighting | None] = [None] * len(guesses)
    unsettled = dict(enumerate(guesses))
    for _ in range(TRIES_TO_FOLLOW if expected else TRIES_TO_START):
        for index, layers in zip(unsettled, scene.cut(list(unsettled.values())), strict=True):
            sightings[index] = _sight(scene, layers, time_s, frame_size, expected)
        unsettled = {index: each.place for index, each in enumerate(sightings) if each and not each.settled}
        if not unsettled:
            break
    return sightings


def whole_body(box: Box, cut_top: bool, cut_bottom: bool, frame_size: tuple[int, int]) -> tuple[float, float]:
    """The likely height and middle row of a person, of whom `box` is the part in view."""
    if not (cut_top or cut_bottom):
        return box.h, box.centre_y
    height = max(box.h, min(HEIGHT_PER_WIDTH * box.w, 4 * box.h, 1.5 * frame_size[1]))
    return height, box.centre_y + (height - box.h) / 2 * (cut_bottom - cut_top)


def _sight(scene: Scene, layers: Layers, time_s: float, frame_size: tuple[int, int], expected: bool) -> Sighting | None:
    window = layers.window
    if expected and cv2.countNonZero(above(layers.person, SURE_LEVEL)) < DOUBTFUL_SHARE * cv2.countNonZero(
        above(layers.person, FAINT_LEVEL)
    ):
        layers = layers._replace(person=cv2.LUT(layers.person, BENEFIT_OF_DOUBT))
    solid = above(layers.person)
    if cv2.countNonZero(solid) < MIN_AREA_PX:
        return None
    in_pieces = False
    if not scene.presegmented:
        solid, in_pieces = _without_specks(solid)
    left, top, columns, rows = cv2.boundingRect(solid)
    pixel = window.pixel
    box = Box(window.left + left * pixel, window.top + top * pixel, columns * pixel, rows * pixel)
    if box.h < MIN_TRACKED_HEIGHT_PX / 2:
        return None
    crop = np.s_[top : top + rows, left : left + columns]
    cut_top, cut_bottom, cut_side = _cut_edges(solid[crop], box, frame_size)
    if scene.presegmented and box.y < 1.5 * pixel and box.bottom > frame_size[1] - 1.5 * pixel:
        cut_top = cut_bottom = cut_side = False  # already cropped to the person

    # Given room below the feet, the network half believes in legs there, and would earn itself more room.
    mask = layers.person[crop].copy()
    _, sure_top, _, sure_rows = cv2.boundingRect(above(mask, SURE_LEVEL))
    sure = rows if scene.presegmented or not sure_rows else min(rows, sure_top + sure_rows + UNSURE_ROWS)
    height, centre_y = whole_body(box._replace(h=sure * pixel), cut_top, cut_bottom, frame_size)
    overflows = top == 0 or top + sure == ROWS
    if overflows:
        centre_y += 0.1 * height * ((top + sure == ROWS) - (top == 0))
        height = min(height * 1.2, 1.5 * frame_size[1])
    moments = cv2.moments(solid[crop], binaryImage=True)
    centre_x = window.left + (left + moments["m10"] / moments["m00"] + 0.5) * pixel
    place = Guess(centre_x, centre_y, max(height, MIN_TRACKED_HEIGHT_PX))

    flaw = None
    if cut_top or cut_bottom or cut_side or overflows:
        flaw = Flaw.CUT
    elif in_pieces or _contact(solid, layers.others) > MERGED_CONTACT * moments["m00"]:
        flaw = Flaw.MERGED
    elif box.h < MIN_HEIGHT_PX:
        flaw = Flaw.TINY
    confidence = cv2.mean(layers.person, solid)[0] / 255
    settled = window.guess.frames(place) and not overflows and left > 0 and left + columns < COLUMNS
    return Sighting(Silhouette(time_s, box, mask, flaw), place, confidence, settled, layers)


def _without_specks(solid: Image) -> tuple[Image, bool]:
    """Also tells whether what is left is two bodies, side by side."""
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(contours) == 1:
        return solid, False
    first, second = (Box(*cv2.boundingRect(each)) for each in sorted(contours, key=cv2.contourArea, reverse=True)[:2])
    abreast = min(first.bottom, second.bottom) - max(first.y, second.y) > 0
    two_bodies = abreast and second.h > SECOND_BODY * max(first.h, PERSON_ROWS / 2) and second.y < ROWS / 3
    groups, _ = cv2.findContours(cv2.dilate(solid, JOINING_KERNEL), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    least = MIN_FRAGMENT_SHARE * max(map(cv2.contourArea, groups))
    cv2.drawContours(solid, [group for group in groups if cv2.contourArea(group) < least], -1, 0, cv2.FILLED)
    return solid, two_bodies


def _cut_edges(solid: Image, box: Box, frame_size: tuple[int, int]) -> tuple[bool, bool, bool]:
    """Whether the frame's top, bottom or sides cut the outline."""
    reach = max(1.0, 1.2 * box.h / len(solid))

    def cuts(distance: float, rim: Image, contact: float) -> bool:
        return distance < reach and int(np.count_nonzero(rim.any(axis=0))) > contact * PERSON_ROWS

    width, height = frame_size
    return (
        cuts(box.y, solid[:2], TOP_CONTACT),
        cuts(height - box.bottom, solid[-2:], BOTTOM_CONTACT),
        cuts(box.x, solid.T[:2], SIDE_CONTACT) or cuts(width - box.right, solid.T[-2:], SIDE_CONTACT),
    )


def _contact(solid: Image, others: Image) -> int:
    others = above(others)
    return cv2.countNonZero(others) and cv2.countNonZero(cv2.dilate(others, CONTACT_KERNEL) & solid)
