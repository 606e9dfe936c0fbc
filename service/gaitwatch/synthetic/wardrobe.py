"""What a walker wears and carries: all that changes an outline without changing the person."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import numpy as np


class Bag(Enum):
    NONE = auto()
    BACKPACK = auto()
    SHOULDER = auto()
    HAND = auto()


class Arm(Enum):
    FREE = auto()
    POCKET = auto()
    RAISED = auto()  # holding a strap or a phone
    LOADED = auto()


@dataclass(frozen=True)
class Outfit:
    """Lengths are fractions of stature. The defaults are a shirt and trousers."""

    top_bulk: float = 0.005
    top_drape: float = 0.4  # 0 follows the waist, 1 hangs straight from the chest
    hem: float = 0.02  # how far below the hip joint the top, coat or skirt ends
    hem_flare: float = 0.0
    collar: float = 0.0
    hood: float = 0.0
    trouser_bulk: float = 0.004
    cuff_radius: float = 0.030
    sole: float = 0.008
    hair_bulk: float = 0.005
    hair_length: float = 0.0
    hat: float = 0.0
    bag: Bag = Bag.NONE
    bag_size: tuple[float, float, float] = (0.1, 0.2, 0.1)  # along the walk, up, across
    bag_shift: tuple[float, float] = (0.0, 0.0)  # forward, up
    bag_side: int = 0
    arms: tuple[Arm, Arm] = (Arm.FREE, Arm.FREE)

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        """Light clothes, empty hands."""
        return cls(
            top_bulk=rng.uniform(0, 0.011),
            top_drape=rng.uniform(0, 0.9),
            hem=rng.uniform(-0.03, 0.06),
            hem_flare=rng.uniform(0, 0.006),
            collar=rng.uniform(0, 0.008),
            trouser_bulk=rng.uniform(0, 0.012),
            cuff_radius=rng.uniform(0.024, 0.044),
            sole=rng.uniform(0.003, 0.016),
            hair_bulk=rng.uniform(0, 0.011),
            hair_length=rng.uniform(0.02, 0.15) * (rng.random() < 0.25),
        )

    def changed(self, rng: np.random.Generator) -> Self:
        """Other light clothes. Hair is usually worn the same way."""
        other = self.draw(rng)
        if rng.random() < 0.15:
            return other
        return replace(other, hair_bulk=self.hair_bulk, hair_length=self.hair_length)

    def with_coat(self, rng: np.random.Generator) -> Self:
        long = rng.random() < 0.4
        return replace(
            self,
            top_bulk=rng.uniform(0.008, 0.03),
            top_drape=rng.uniform(0.6, 1.1),
            hem=rng.uniform(0.1, 0.3) if long else rng.uniform(0.01, 0.12),
            hem_flare=rng.uniform(0, 0.025),
            collar=rng.uniform(0.003, 0.022),
            hood=rng.uniform(0.02, 0.05) * (rng.random() < 0.4),
            hat=rng.uniform(0.005, 0.025) * (rng.random() < 0.12),
            arms=(Arm.POCKET, Arm.POCKET) if rng.random() < 0.15 else self.arms,
        )

    def with_overcoat(self, rng: np.random.Generator) -> Self:
        """Loose, and down to the knee or the calf."""
        return replace(self.with_coat(rng), hem=rng.uniform(0.2, 0.36), hem_flare=rng.uniform(0, 0.07))

    def with_skirt(self, rng: np.random.Generator) -> Self:
        hem, flare = rng.uniform(0.14, 0.36), rng.uniform(0, 0.03)
        return replace(self, hem=hem, hem_flare=flare, trouser_bulk=0.0, cuff_radius=0.021)

    def with_bag(self, rng: np.random.Generator) -> Self:
        side, kind = int(rng.integers(2)), rng.random()
        if kind < 0.45:
            bag, arm = Bag.BACKPACK, Arm.RAISED if rng.random() < 0.2 else Arm.FREE
            size = rng.uniform((0.05, 0.17, 0.14), (0.16, 0.32, 0.21))
            shift = rng.uniform((0, -0.09), (0.01, 0.02))
        elif kind < 0.8:
            bag, arm = Bag.SHOULDER, Arm.RAISED if rng.random() < 0.4 else Arm.LOADED
            size = rng.uniform((0.11, 0.10, 0.04), (0.24, 0.2, 0.09))
            shift = rng.uniform((-0.11, -0.06), (0.07, 0.12))
        else:
            bag, arm = Bag.HAND, Arm.LOADED
            size = rng.uniform((0.11, 0.10, 0.03), (0.25, 0.21, 0.08))
            shift = rng.uniform((-0.01, -0.06), (0.01, 0))
        return replace(
            self,
            bag=bag,
            bag_size=(size[0], size[1], size[2]),
            bag_shift=(shift[0], shift[1]),
            bag_side=side,
            arms=(arm, self.arms[1]) if side == 0 else (self.arms[0], arm),
        )

    def for_any_day(self, rng: np.random.Generator) -> Self:
        """Anything that the owner of this outfit might be seen in."""
        outfit = self.changed(rng) if rng.random() < 0.65 else self
        cover = rng.random()
        if cover < 0.3:
            outfit = outfit.with_coat(rng)
        elif cover < 0.33:
            outfit = outfit.with_skirt(rng)
        return outfit.with_bag(rng) if rng.random() < 0.3 else outfit
