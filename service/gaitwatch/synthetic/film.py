"""Films rendered walkers in a yard, into real video files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from gaitwatch.arrays import Floats, Image
from gaitwatch.synthetic import textures
from gaitwatch.synthetic.camera import Camera, Figure, floor_shadow
from gaitwatch.synthetic.figure import Material
from gaitwatch.synthetic.population import Person
from gaitwatch.synthetic.wardrobe import Outfit
from gaitwatch.video.writer import video_writer

SIZE = (480, 270)
CAMERA = Camera(distance=5, elevation_deg=7, stature_px=150, centre_px=(SIZE[0] / 2, SIZE[1] / 2 + 10))
IN_VIEW_S = 4.0  # either side of the middle: everyone has left the picture by then
PASS_S = 7.0
SENSOR_NOISE = 4


@dataclass(frozen=True)
class Walker:
    person: Person
    outfit: Outfit
    colours: Image  # BGR, by material

    @classmethod
    def numbered(cls, number: int) -> Self:
        """The same number always gives the same walker."""
        rng = np.random.default_rng([2, number])
        colours = rng.integers(20, 130, (max(Material) + 1, 3)).astype(np.uint8)
        colours[Material.SKIN] = np.array((130, 160, 205)) * rng.uniform(0.45, 1)
        colours[[Material.SLEEVE, Material.FOREARM]] = colours[Material.TOP] * 0.85
        colours[Material.RIGHT_LEG] = colours[Material.LEFT_LEG] * 0.85
        return cls(Person.draw(rng), Outfit.draw(rng), colours)

    def on_day(self, day: int) -> Self:
        return replace(self, person=self.person.on_another_day(np.random.default_rng([3, day])))


@dataclass(frozen=True)
class Crossing:
    walker: Walker
    middle_s: float  # when the walker passes the middle of the picture
    heading_deg: float = 0.0
    depth: float = 0.0  # statures beyond the middle of the yard


def film(path: Path, crossings: Sequence[Crossing], duration_s: float, fps: int = 25) -> Path:
    times_s = np.arange(round(duration_s * fps)) / fps
    with video_writer(path, fps) as write:
        for time_s, picture in zip(times_s, pictures(crossings, times_s), strict=True):
            write(picture, float(time_s))
    return path


def pictures(crossings: Sequence[Crossing], times_s: Floats) -> Iterator[Image]:
    rng = np.random.default_rng(0)
    yard, noise = _yard(rng), rng.integers(0, SENSOR_NOISE, (SIZE[1] + 32, SIZE[0], 3), np.uint8)
    staged = []
    for crossing in sorted(crossings, key=lambda crossing: -crossing.depth):
        frames = np.flatnonzero(np.abs(times_s - crossing.middle_s) < IN_VIEW_S)
        walker = crossing.walker
        figure = Figure.walking(walker.person, walker.outfit, times_s[frames] - crossing.middle_s, crossing.heading_deg)
        staged.append(
            (walker, figure, dict(zip(frames, figure.points + np.array((0, 0, crossing.depth)), strict=True)))
        )
    for index in range(len(times_s)):
        picture = yard.copy()
        for walker, figure, poses in staged:
            if index in poses:
                _draw(picture, walker, figure, poses[index])
        yield cv2.add(cv2.GaussianBlur(picture, (3, 3), 0.7), noise[rng.integers(32) :][: SIZE[1]])


def _draw(picture: Image, walker: Walker, figure: Figure, points: Floats) -> None:
    shadow, materials = np.zeros((2, SIZE[1], SIZE[0]), np.uint8)
    figure.paint_mask(shadow, CAMERA.project(floor_shadow(points, 0.4, 0.5)))
    cv2.copyTo(cv2.convertScaleAbs(picture, alpha=0.75), shadow, picture)
    figure.paint_materials(materials, CAMERA.project(points))
    cv2.copyTo(walker.colours.take(materials, axis=0), materials, picture)


def _yard(rng: np.random.Generator) -> Image:
    width, height = SIZE
    yard = np.full((height, width, 3), (175, 190, 200), np.float32)
    yard[height * 11 // 20 :] = (150, 152, 150)
    for left in range(30, width, 120):
        yard[25:85, left : left + 55] = (170, 150, 125)
    yard += 5 * textures.grain(rng, (height, width))[..., None]
    return yard.clip(0, 255).astype(np.uint8)
