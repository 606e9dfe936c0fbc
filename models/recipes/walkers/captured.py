"""A training population from measurements: surveyed bodies, captured motion, and clothes that hang."""

from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from gaitwatch.arrays import Floats
from gaitwatch.synthetic.wardrobe import Outfit
from harness.datasets import unpacked
from models.recipes.walkers.bodies import Body, BodyModel
from models.recipes.walkers.mesh import Mesh
from models.recipes.walkers.modelled import TRAITS
from models.recipes.walkers.motion import MotionModel, Style
from models.recipes.walkers.posing import Posture

STYLE_TRAITS, OTHER_TRAITS = 27, 5  # the rest describe the body
ROLL_DEG = 1.3  # no camera hangs quite level


class CapturedWalker(NamedTuple):
    """A body, a way of walking, a posture and an outfit."""

    body: Body
    style: Style
    posture: Posture
    outfit: Outfit

    @property
    def period_s(self) -> float:
        return self.style.period_s

    def on_a_day(self, pace: float, outfit: Outfit, rng: np.random.Generator) -> "CapturedWalker":
        return CapturedWalker(self.body, _motion().on_a_day(self.style, pace, rng), self.posture.on_a_day(rng), outfit)

    def walking(self, times_s: Floats, heading_deg: float, rng: np.random.Generator) -> Mesh:
        mesh = Mesh.walking(*self, times_s / self.period_s + rng.random(), heading_deg, rng)
        return mesh.tilted(rng.normal(0, ROLL_DEG))

    def traits(self) -> Floats:
        """Standardised principal components of all that stays the same about them."""
        described = zip(_trait_axes(), self.descriptions(), strict=True)
        return np.concatenate([axes.transform(values[None])[0] for axes, values in described])

    def descriptions(self) -> tuple[Floats, Floats, Floats]:
        shape = self.body.vertices[self.body.share("hand", "forearm") < 0.5].ravel()
        posture = self.posture
        others = [posture.stoop, posture.neck_lean, posture.head_pitch, self.period_s, self.outfit.hair_bulk]
        return shape, self.style.series.mean(axis=0).ravel(), np.array(others)


def draw(rng: np.random.Generator, count: int) -> list[CapturedWalker]:
    bodies = _bodies().draw(rng, count)
    return [CapturedWalker(body, _motion().person(rng), Posture.draw(body, rng), Outfit.draw(rng)) for body in bodies]


@cache
def _bodies() -> BodyModel:
    return BodyModel(unpacked("motion") / "ansur2.csv")


@cache
def _motion() -> MotionModel:
    return MotionModel.fit(unpacked("motion"))


@cache
def _trait_axes() -> list[PCA]:
    sample = zip(*(walker.descriptions() for walker in draw(np.random.default_rng(0), 400)), strict=True)
    sizes = (TRAITS - STYLE_TRAITS - OTHER_TRAITS, STYLE_TRAITS, OTHER_TRAITS)
    return [PCA(size, whiten=True, svd_solver="full").fit(rows) for size, rows in zip(sizes, sample, strict=True)]
