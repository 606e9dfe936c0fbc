"""Rendered leaves, rain and darkness, laid over other footage to make a scene that never rests."""

import subprocess
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import cv2
import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.synthetic import textures

FPS = 25
# Sizes are fractions of the picture's height.
LEAF, BRANCH, SWAY = 0.012, 0.12, 0.005
SWAYS_A_SECOND = np.array([0.37, 0.83, 1.9])  # no common period
STREAKS, STREAK = 60, 0.06
NIGHT_GAIN, NIGHT_NOISE_LEVELS = 0.45, 8

Weather = Callable[[Iterable[Image]], Iterator[Image]]  # of grey pictures


def calm(pictures: Iterable[Image]) -> Iterator[Image]:
    return iter(pictures)


def leaves(pictures: Iterable[Image]) -> Iterator[Image]:
    """A hedge in the wind across the middle of the picture. Whatever differs from the first picture is before it."""
    pictures = iter(pictures)
    empty = next(pictures)
    height, width = empty.shape
    rng = np.random.default_rng(0)
    hedge = np.s_[height // 5 : height * 3 // 5]
    shape = empty[hedge].shape
    foliage = (135 + 30 * textures.noise(rng, shape, LEAF * height)).clip(0, 255).astype(np.uint8)
    at_rest = np.dstack(np.meshgrid(np.arange(width), np.arange(shape[0]))).astype(np.float32)
    bends = [np.dstack([textures.noise(rng, shape, BRANCH * height) for _ in "xy"]) for _ in SWAYS_A_SECOND]
    for index, picture in enumerate(chain([empty], pictures)):
        places = at_rest
        for bend, sway in zip(bends, np.sin(2 * np.pi * SWAYS_A_SECOND * index / FPS), strict=True):
            places = cv2.scaleAdd(bend, SWAY * height * sway, places)
        swayed = cv2.remap(foliage, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        shown = picture.copy()
        np.copyto(shown[hedge], swayed, where=cv2.absdiff(picture[hedge], empty[hedge]) < 25)
        yield shown


def rain(pictures: Iterable[Image]) -> Iterator[Image]:
    """Bright streaks, new ones in each frame."""
    rng = np.random.default_rng(0)
    for picture in pictures:
        height, width = picture.shape
        tops = rng.random((STREAKS, 2)) * (width, height)
        streaks = np.stack([tops, tops + STREAK * height * np.array([0.2, 1])], axis=1).astype(np.int32)
        yield cv2.add(picture, cv2.polylines(np.zeros_like(picture), streaks, False, 40, max(height // 360, 1)))


def night(pictures: Iterable[Image]) -> Iterator[Image]:
    """Half the contrast, and coarse grain."""
    rng = np.random.default_rng(0)
    for picture in pictures:
        grain = textures.noise(rng, picture.shape, 2)
        yield cv2.addWeighted(picture, NIGHT_GAIN, grain, NIGHT_NOISE_LEVELS, 0, dtype=cv2.CV_8U)


WEATHERS: dict[str, Weather] = {"leaves": leaves, "rain": rain, "night": night}


def encode(pictures: Iterator[Image], *options: object) -> None:
    """Pipes grey or BGR pictures to FFmpeg, whose output options these are."""
    first = next(pictures)
    layout = "gray" if first.ndim == 2 else "bgr24"
    source = f"-f rawvideo -pix_fmt {layout} -s {first.shape[1]}x{first.shape[0]} -r {FPS} -i - -pix_fmt yuv420p"
    command = ["ffmpeg", "-v", "error", "-y", *source.split(), *map(str, options)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
        ffmpeg.stdin.writelines(chain([first], pictures))
    if ffmpeg.returncode:
        raise subprocess.CalledProcessError(ffmpeg.returncode, ffmpeg.args)
