"""Rendered walks that skip the video, for tests of what comes after it."""

import numpy as np

from gaitwatch.gait.finder import WalkFinder
from gaitwatch.gait.walk import Walk
from gaitwatch.synthetic.camera import Camera, Figure
from gaitwatch.synthetic.film import Walker
from gaitwatch.synthetic.outlines import outlines


def silhouettes(walker, times_s, heading_deg=0, stature_px=120):
    figure = Figure.walking(walker.person, walker.outfit, times_s - times_s.mean(), heading_deg)
    return outlines(figure, Camera(8, 6, stature_px, (1000, 200)), times_s, np.random.default_rng(0))


def results(outlines):
    finder = WalkFinder(1, (2000, 400))
    return [*(result for each in outlines for result in finder.add(each.time_s, each)), *finder.close()]


def walk(number, day=0, heading_deg=0, duration_s=2.6):
    (found,) = results(silhouettes(Walker.numbered(number).on_day(day), np.arange(0, duration_s, 1 / 15), heading_deg))
    assert isinstance(found, Walk)
    return found
