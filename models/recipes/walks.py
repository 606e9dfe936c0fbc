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
    """One way to draw people, and how steeply cameras look down on them."""

    name: str
    draw: Callable[[np.random.Generator, int], Iterable[Walker]]
    max_elevation_deg: float

    def shards(self, cache: Path, seeds: Iterable[int]) -> Floats:
        return rendered(cache / self.name, seeds, partial(render_shard, self))


def _draw_captured(rng: np.random.Generator, count: int) -> Iterable[Walker]:
    from models.recipes.walkers import captured  # needs the `train` group, and benchmarks use this module without it

    return captured.draw(rng, count)


MODELLED = Population("modelled", modelled.draw, 30)
CAPTURED = Population("captured", _draw_captured, 50)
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
            view = draw_view(population, frontal, rng)
            pace = np.exp(rng.normal(0, 0.04) if rng.random() < 0.6 else rng.uniform(-0.38, 0.3))
            cycle = _cycle(walker.on_a_day(pace, outfit, rng), view, rng)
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


def render_cycle(walker: Walker, view: tuple[float, float], rng: np.random.Generator) -> list[Silhouette]:
    frames = 9 if rng.random() < 0.1 else 17
    times_s = (np.arange(frames) / frames - 0.5) * walker.period_s * rng.uniform(1, 1.1)
    heading = -view[0] if rng.random() < 0.5 else 180 + view[0]
    figure = walker.walking(times_s, heading, rng)
    camera = Camera(rng.uniform(2.6, 9), view[1], rng.uniform(95, 135))
    return outlines(figure, camera, times_s, rng, MaskFaults.draw(rng))


def _cycle(walker: Walker, view: tuple[float, float], rng: np.random.Generator) -> AlignedCycle:
    silhouettes = render_cycle(walker, view, rng)
    canvases = np.array([canvas.normalise(silhouette.mask) for silhouette in silhouettes])
    rhythm = find_rhythm(travel.times(silhouettes), canvases, abs(travel.velocity(silhouettes)[0]))
    period_s = walker.period_s * rng.normal(1, 0.015)
    return AlignedCycle.of(Cycle(silhouettes, canvases, period_s, rhythm.sideways, rhythm.fit))
