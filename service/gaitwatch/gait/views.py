"""The angles from which a walk can be seen."""

from enum import StrEnum


class View(StrEnum):
    SIDE = "side"
    OBLIQUE = "oblique"
    FRONTAL = "frontal"


VIEWS = {View.SIDE: "from the side", View.OBLIQUE: "at an angle", View.FRONTAL: "from the front or back"}
