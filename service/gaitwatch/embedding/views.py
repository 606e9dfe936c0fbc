"""The angles from which a walk can be seen."""

from enum import StrEnum

OBLIQUE_FROM_DEG, FRONTAL_FROM_DEG = 25, 68


class View(StrEnum):
    SIDE = "side"
    OBLIQUE = "oblique"
    FRONTAL = "frontal"

    @classmethod
    def at(cls, view_deg: float) -> "View":
        if view_deg < OBLIQUE_FROM_DEG:
            return cls.SIDE
        return cls.OBLIQUE if view_deg < FRONTAL_FROM_DEG else cls.FRONTAL

    @property
    def usual_deg(self) -> float:
        return 45.0 * list(View).index(self)


VIEWS = {View.SIDE: "from the side", View.OBLIQUE: "at an angle", View.FRONTAL: "from the front or back"}
