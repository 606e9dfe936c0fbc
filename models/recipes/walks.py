"""Training walks for the population model: many rendered people, each on several days."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import cv2
import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.harmonics import CHANNELS, AlignedCycle
from gaitwatch.gait import canvas, travel
from gaitwatch.gait.cycles import find_rhythm
from gaitwatch.gait.walk import Cycle
from gaitwatch.synthetic.camera import Camera
from gaitwatch.synthetic.outlines import MaskFaults, outlines
from gaitwatch.synthetic.wardrobe import Bag
from gaitwatch.vision.silhouette import Silhouette
from models.recipes.shards import rendered
from models.recipes.walkers import modelled

if TYPE_CHECKING:
    from models.recipes.walkers.captured import CapturedWalker

PEOPLE_PER_SHARD = 500
WALKS_PER_PERSON = 5
FRONTAL_PEOPLE = 0.2  # the share who pass cameras that look along the corridor
LEVELS = 120  # of an int8, for one unit of a harmonic image

WALK = np.dtype(
    [
        ("images", np.int8, (CHANNELS, canvas.ROWS, canvas.COLUMNS)),
        ("timing", np.float32, 2),  # period in seconds, stride across in heights
        ("traits", np.float32, modelled.TRAITS),  # the person's, standardised
        ("view", np.float32, 2),  # degrees from a side view, towards the camera if positive; elevation
        ("cover", np.float32, 2),  # coat, bag
    ]
)

Walker: TypeAlias = "modelled.ModelledWalker | CapturedWalker"


class Population(NamedTuple):
    """One way to draw people, dress them, film them and cut them out."""

    name: str
    draw: Callable[[np.random.Generator, int], Iterable[Walker]]
    max_elevation_deg: float
    draw_faults: Callable[[np.random.Generator], MaskFaults]
    overcoat_share: float

    def shards(self, cache: Path, seeds: Iterable[int]) -> Floats:
        return rendered(cache / self.name, seeds, partial(render_shard, self))


def _draw_captured(rng: np.random.Generator, count: int) -> Iterable[Walker]:
    from models.recipes.walkers import captured  # needs the `train` group, and benchmarks use this module without it

    return captured.draw(rng, count)


def _slight_faults(rng: np.random.Generator) -> MaskFaults:
    """Those of outline.onnx. Masks that users bring are often far worse."""
    return MaskFaults(
        blur_px=rng.uniform(0.6, 1.6),
        level=float(np.clip(rng.normal(0.5, 0.08), 0.25, 0.7)),
        raggedness=rng.uniform(0, 0.07),
        holes=rng.uniform(0.1, 0.5) * (rng.random() < 0.1),
        hole_row=rng.uniform(0.1, 1.0),
        shadow=(rng.normal(0, 0.05), rng.normal(0, 0.05)) if rng.random() < 0.06 else None,
        softness=rng.uniform(0.05, 0.5),
    )


MODELLED = Population("modelled", modelled.draw, 30, MaskFaults.draw, overcoat_share=0)
CAPTURED = Population("captured", _draw_captured, 50, _slight_faults, overcoat_share=0.08)
POPULATIONS = (MODELLED, CAPTURED)  # each is wrong in its own way, and together they name real people best


def render_shard(population: Population, seed: int) -> Floats:
    """(PEOPLE_PER_SHARD, WALKS_PER_PERSON) of WALK."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng([1, seed])
    shard = np.zeros((PEOPLE_PER_SHARD, WALKS_PER_PERSON), WALK)
    for walks, walker in zip(shard, population.draw(rng, PEOPLE_PER_SHARD), strict=True):
        traits = walker.traits()
        frontal = rng.random() < FRONTAL_PEOPLE
        for index in range(WALKS_PER_PERSON):
            outfit = walker.outfit.for_any_day(rng)
            if population.overcoat_share and rng.random() < population.overcoat_share:
                outfit = outfit.with_overcoat(rng)
            view = draw_view(population, frontal, rng)
            pace = np.exp(rng.normal(0, 0.04) if rng.random() < 0.6 else rng.uniform(-0.38, 0.3))
            cycle = _cycle(population, walker.on_a_day(pace, outfit, rng), view, rng)
            images = (cycle.harmonics() * LEVELS).round().clip(-127, 127)
            cover = (outfit.top_bulk > 0.011 or outfit.hem > 0.06, outfit.bag is not Bag.NONE)
            walks[index] = (images, (cycle.period_s, cycle.stride_across), traits, view, cover)
    return shard


def draw_view(population: Population, frontal: bool, rng: np.random.Generator) -> tuple[float, float]:
    if frontal:
        azimuth = rng.choice([-1, 1]) * (90 - abs(rng.normal(0, rng.choice([6, 35]))))
    else:
        azimuth = rng.normal(0, 10) if rng.random() < 0.55 else rng.uniform(-62, 62)
    return azimuth, rng.uniform(-2, 12) if rng.random() < 0.8 else rng.uniform(10, population.max_elevation_deg)


def render_cycle(
    population: Population, walker: Walker, view: tuple[float, float], rng: np.random.Generator
) -> list[Silhouette]:
    frames = 9 if rng.random() < 0.1 else 17
    times_s = (np.arange(frames) / frames - 0.5) * walker.period_s * rng.uniform(1, 1.1)
    heading = -view[0] if rng.random() < 0.5 else 180 + view[0]
    figure = walker.walking(times_s, heading, rng)
    camera = Camera(rng.uniform(2.6, 9), view[1], rng.uniform(95, 135))
    return outlines(figure, camera, times_s, rng, population.draw_faults(rng))


def _cycle(population: Population, walker: Walker, view: tuple[float, float], rng: np.random.Generator) -> AlignedCycle:
    silhouettes = render_cycle(population, walker, view, rng)
    canvases = np.array([canvas.normalise(silhouette.mask) for silhouette in silhouettes])
    rhythm = find_rhythm(travel.times(silhouettes), canvases, abs(travel.velocity(silhouettes)[0]))
    period_s = walker.period_s * rng.normal(1, 0.015)
    return AlignedCycle.of(Cycle(silhouettes, canvases, period_s, rhythm.sideways, rhythm.fit))
