"""Upright rectangles, in pixels of the frame."""

from typing import NamedTuple


class Box(NamedTuple):
    """Left, top, width and height."""

    x: float
    y: float
    w: float
    h: float

    @property
    def centre_x(self) -> float:
        return self.x + self.w / 2

    @property
    def centre_y(self) -> float:
        return self.y + self.h / 2

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    @property
    def area(self) -> float:
        return self.w * self.h

    def padded(self, margin: float) -> "Box":
        return Box(self.x - margin, self.y - margin, self.w + 2 * margin, self.h + 2 * margin)

    def scaled(self, factor: float) -> "Box":
        return Box(self.x * factor, self.y * factor, self.w * factor, self.h * factor)

    def shared_area(self, other: "Box") -> float:
        width = min(self.right, other.right) - max(self.x, other.x)
        height = min(self.bottom, other.bottom) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)

    def iou(self, other: "Box") -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in the larger."""
        return self.shared_area(other) / min(self.area, other.area)

    def slices(self) -> tuple[slice, slice]:
        """Rows and columns that cover the box, for indexing an image."""
        rows = slice(max(int(self.y), 0), max(int(self.bottom) + 1, 0))
        columns = slice(max(int(self.x), 0), max(int(self.right) + 1, 0))
        return rows, columns
