"""The KFDA paper's signatures: gait energy images over natural cycles."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import find_peaks

from gaitwatch.arrays import Floats, Image, Labels
from gaitwatch.embedding.harmonics import AlignedCycle
from gaitwatch.embedding.population import population_model
from gaitwatch.errors import InputError
from gaitwatch.gait import travel
from gaitwatch.gait.canvas import ROWS, normalise
from gaitwatch.gait.periods import CENTRE_OF_GRAVITY, RATE_HZ
from gaitwatch.gait.walk import Walk
from gaitwatch.vision.silhouette import Silhouette

LEG_ROWS = slice(round(0.65 * ROWS), ROWS)
FAINT = 0.1  # of the brightest pixel: less is compression noise


def energy_images(walk: Walk) -> Floats:
    """(cycles, rows, columns), from 0 to 1."""
    return np.array([AlignedCycle.of(cycle).harmonics()[0].clip(0, 1) for cycle in walk.cycles])


def finished_energy_image(image: Image) -> Floats:
    """Someone else's energy image, of any size, put on our canvas and facing right."""
    rows = np.flatnonzero(image.max(axis=1) > FAINT * image.max())
    if len(rows) < 2:
        raise InputError("blank_image", "The energy image is blank.")
    placed = normalise(image[rows[0] : rows[-1] + 1]) / np.float32(image.max())
    return np.asarray(placed[:, ::-1] if population_model().faces_left(placed) else placed)


def key_frames(silhouettes: Sequence[Silhouette], period_s: float) -> Labels:
    """The frames of K1, K2, K1, K3, K1 and so on.

    The centre of gravity is highest with the legs together (K1), and lowest with either foot ahead (K2, K3).
    """
    even_s, height = CENTRE_OF_GRAVITY.smoothed(silhouettes)
    together, apart = (find_peaks(sign * height, distance=0.35 * period_s * RATE_HZ)[0] for sign in (1, -1))
    keys = np.sort(np.concatenate([together, apart[apart > together.min(initial=len(height))]]))
    return np.asarray(np.abs(travel.times(silhouettes) - even_s[keys, None]).argmin(axis=1))


def natural_cycle_images(walk: Walk) -> Floats:
    """(key frames, rows, columns): the energy image of the period centred on each key frame."""
    silhouettes = walk.silhouettes
    times_s = travel.times(silhouettes)
    period_s = min(CENTRE_OF_GRAVITY.period_s(silhouettes) or np.inf, walk.end_s - walk.start_s)
    keys_s = times_s[key_frames(silhouettes, period_s)]
    # A period that would run past either end of the walk is moved inside it.
    starts_s = np.unique(np.append(keys_s - period_s / 2, walk.start_s).clip(walk.start_s, walk.end_s - period_s))
    canvases = np.concatenate([AlignedCycle.of(cycle).canvases for cycle in walk.cycles])
    windows = [(times_s >= start_s - 1e-6) & (times_s < start_s + period_s - 1e-6) for start_s in starts_s]
    return np.array([canvases[window].mean(axis=0) / 255 for window in windows if window.any()], np.float32)


def with_legs(images: Floats) -> Floats:
    """Each whole-body image and its leg region, as one row."""
    return np.concatenate([images, images[:, LEG_ROWS]], axis=1).reshape(len(images), -1)
