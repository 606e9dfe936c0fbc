"""What a user says is wrong with a recording."""

from dataclasses import dataclass
from typing import Self

from gaitwatch.errors import InputError

MAX_ASPECT = 5.0  # wider than a panoramic camera; its inverse is the limit for upright pictures
MAX_SPEED = 16.0  # a recorder's fast export; its inverse covers a phone's slow motion
ROTATIONS = (0, 90, 180, 270)


@dataclass(frozen=True)
class Corrections:
    """Fixes for faults that a file or stream does not declare. The defaults change nothing."""

    aspect: float | None = None  # true width over height of the upright picture; replaces the stated aspect
    speed: float = 1.0  # how many times too fast it plays: true time is stated time × speed
    rotate: int = 0  # degrees clockwise, after the file's own rotation

    @classmethod
    def of(cls, aspect: float | None, speed: float | None, rotate: int | None) -> Self:
        """From options that may each be unset."""
        return cls(aspect, 1.0 if speed is None else speed, rotate or 0)

    def __post_init__(self) -> None:
        if self.aspect is not None and not 1 / MAX_ASPECT <= self.aspect <= MAX_ASPECT:
            raise InputError(
                "bad_aspect",
                f"aspect is {self.aspect:g}. Give the picture's true width over its height,"
                f" from {1 / MAX_ASPECT:g} to {MAX_ASPECT:g}: 1.78 for 16:9.",
            )
        if not 1 / MAX_SPEED <= self.speed <= MAX_SPEED:
            raise InputError(
                "bad_speed",
                f"speed is {self.speed:g}. Give how many times too fast the video plays,"
                f" from {1 / MAX_SPEED:g} to {MAX_SPEED:g}: 0.5 for half-speed slow motion.",
            )
        if self.rotate not in ROTATIONS:
            raise InputError("bad_rotate", f"rotate is {self.rotate}. Give 0, 90, 180 or 270 degrees clockwise.")


NO_CORRECTIONS = Corrections()
