"""The fixed-size window in which a person's mask is cut."""

from typing import NamedTuple, Self

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.vision.box import Box

ROWS, COLUMNS = 96, 64
WINDOW_SIZE = (COLUMNS, ROWS)
PERSON_ROWS = 82  # leaves room for a long stride and for error in the predicted position
MAX_OFF_CENTRE = 0.12  # of the height, before the window is cut again
VERTICAL_WEIGHT = 1.5  # a window has less room above and below a person than beside them
MIN_FILL, MAX_FILL = 0.72, 1.14  # of the expected height: less wastes resolution, and more leaves no margin


class Position(NamedTuple):
    """Where a whole person is thought to stand, also if part of them is out of view."""

    centre_x: float
    centre_y: float
    height: float

    def box(self) -> Box:
        """The trunk and legs of someone who stands here, a third as wide as tall."""
        return Box(self.centre_x - self.height / 6, self.centre_y - self.height / 2, self.height / 3, self.height)

    def frames(self, found: "Position") -> bool:
        """Whether a window cut for this position shows the person who was found well enough."""
        slack = max(self.height - found.height, 0) / 2
        across = abs(self.centre_x - found.centre_x)
        down = abs(self.centre_y - found.centre_y) - slack
        shift = max(across, VERTICAL_WEIGHT * down)
        return shift < MAX_OFF_CENTRE * self.height and MIN_FILL < found.height / self.height < MAX_FILL

    def holding(self, found: "Position", height: float) -> "Position":
        """A position of at least this height that holds what was found, and otherwise moves as little as it can."""
        slack = max(height - found.height, 0) / 2
        centre_y = min(max(self.centre_y, found.centre_y - slack), found.centre_y + slack)
        return Position(found.centre_x, centre_y, max(height, found.height))


class Window(NamedTuple):
    """Where the window lies in a frame, in pixels."""

    position: Position
    left: float
    top: float
    pixel: float  # frame pixels per window pixel
    size: tuple[int, int] = WINDOW_SIZE  # columns and rows

    @classmethod
    def around(cls, position: Position, size: tuple[int, int] = WINDOW_SIZE) -> Self:
        pixel = position.height / PERSON_ROWS
        left, top = position.centre_x - pixel * size[0] / 2, position.centre_y - pixel * size[1] / 2
        return cls(position, left, top, pixel, size)

    def box_in_frame(self, box: Box) -> Box:
        """`box` is in window pixels."""
        x, y, w, h = box.scaled(self.pixel)
        return Box(self.left + x, self.top + y, w, h)

    def to_frame(self) -> Floats:
        """The 3×3 map from window to frame coordinates, with pixel edges at whole numbers."""
        return np.array([[self.pixel, 0, self.left], [0, self.pixel, self.top], [0, 0, 1]])
