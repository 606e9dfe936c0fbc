"""Training walks for the population model: many rendered people, each on several days."""

from dataclasses import fields

import cv2
import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.harmonics import CHANNELS, AlignedCycle
from gaitwatch.gait import canvas, travel
from gaitwatch.gait.cycles import find_rhythm
from gaitwatch.gait.walk import Cycle
from gaitwatch.synthetic.camera import Camera, Figure
from gaitwatch.synthetic.outlines import MaskFaults, outlines
from gaitwatch.synthetic.population import CURVE_SPREAD, Person
from gaitwatch.synthetic.wardrobe import Bag, Outfit
from gaitwatch.vision.silhouette import Silhouette

PEOPLE_PER_SHARD = 500
WALKS_PER_PERSON = 5
FRONTAL_PEOPLE = 0.2  # the share who pass cameras that look along the corridor
LEVELS = 120  # of an int8, for one unit of a harmonic image
TRAITS = [trait for trait in fields(Person) if trait.metadata]
QUIRK_HARMONICS = 2

WALK = np.dtype(
    [
        ("images", np.int8, (CHANNELS, canvas.ROWS, canvas.COLUMNS)),
        ("timing", np.float32, 2),  # period in seconds, stride across in heights
        ("traits", np.float32, len(TRAITS) + 2 * 3 * QUIRK_HARMONICS),  # the person's, standardised
        ("view", np.float32, 2),  # degrees from a side view, towards the camera if positive; elevation
        ("cover", np.float32, 2),  # coat, bag
    ]
)


def render_shard(seed: int) -> Floats:
    """(PEOPLE_PER_SHARD, WALKS_PER_PERSON) of WALK."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng([1, seed])
    shard = np.zeros((PEOPLE_PER_SHARD, WALKS_PER_PERSON), WALK)
    for walks in shard:
        person, usual, frontal = Person.draw(rng), Outfit.draw(rng), rng.random() < FRONTAL_PEOPLE
        for index in range(WALKS_PER_PERSON):
            outfit, view = usual.for_any_day(rng), draw_view(rng, frontal)
            pace = np.exp(rng.normal(0, 0.04) if rng.random() < 0.6 else rng.uniform(-0.38, 0.3))
            cycle = _cycle(person.on_another_day(rng).at_pace(pace), outfit, view, rng)
            images = (cycle.harmonics() * LEVELS).round().clip(-127, 127)
            cover = (outfit.top_bulk > 0.011 or outfit.hem > 0.06, outfit.bag is not Bag.NONE)
            walks[index] = (images, (cycle.period_s, cycle.stride_across), _standardised(person), view, cover)
    return shard


def draw_view(rng: np.random.Generator, frontal: bool) -> tuple[float, float]:
    if frontal:
        azimuth = rng.choice([-1, 1]) * (90 - abs(rng.normal(0, rng.choice([6, 35]))))
    else:
        azimuth = rng.normal(0, 10) if rng.random() < 0.55 else rng.uniform(-62, 62)
    return azimuth, rng.uniform(-2, 12) if rng.random() < 0.8 else rng.uniform(10, 30)


def render_cycle(
    person: Person, outfit: Outfit, view: tuple[float, float], rng: np.random.Generator
) -> list[Silhouette]:
    frames = 9 if rng.random() < 0.1 else 17
    times_s = (np.arange(frames) / frames - 0.5) * person.cycle_s * rng.uniform(1, 1.1)
    heading = -view[0] if rng.random() < 0.5 else 180 + view[0]
    figure = Figure.walking(person, outfit, times_s, heading, rng.random())
    camera = Camera(rng.uniform(2.6, 9), view[1], rng.uniform(95, 135))
    return outlines(figure, camera, times_s, rng, MaskFaults.draw(rng))


def _cycle(person: Person, outfit: Outfit, view: tuple[float, float], rng: np.random.Generator) -> AlignedCycle:
    silhouettes = render_cycle(person, outfit, view, rng)
    canvases = np.array([canvas.normalise(silhouette.mask) for silhouette in silhouettes])
    rhythm = find_rhythm(travel.times(silhouettes), canvases, abs(travel.velocity(silhouettes)[0]))
    period_s = person.cycle_s * rng.normal(1, 0.015)
    return AlignedCycle.of(Cycle(silhouettes, canvases, period_s, rhythm.sideways, rhythm.fit))


def _standardised(person: Person) -> Floats:
    traits = [(getattr(person, trait.name) - trait.default) / trait.metadata["people"] for trait in TRAITS]
    quirks = person.quirks.mean(axis=0)[:3, :QUIRK_HARMONICS] / CURVE_SPREAD[:3, :QUIRK_HARMONICS]
    return np.concatenate([traits, quirks.real.ravel(), quirks.imag.ravel()])
