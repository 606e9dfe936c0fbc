"""Rendered walks as a faulty camera would give them, each beside the same walk undistorted."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gaitwatch.arrays import Floats, above
from gaitwatch.embedding.harmonics import AlignedCycle
from gaitwatch.embedding.signature import Signature
from gaitwatch.gait import canvas, travel
from gaitwatch.gait.cycles import MIN_FRAMES, find_rhythm
from gaitwatch.gait.walk import Cycle
from gaitwatch.synthetic.wardrobe import Outfit
from gaitwatch.vision.silhouette import Silhouette
from models.recipes import walks

CAMERAS_PER_SHARD, PEOPLE_PER_CAMERA = 100, 8
FAULT_SHARES = (0.17, 0.17, 0.22, 0.12, 0.07, 0.25)  # in the order of a Distortion's fields
UNIFORM_SHARE = 0.25  # of cameras that have no fault, but see everyone in the same coat
OVERCOAT_SHARE = 0.6  # of those coats
PADDING_PX = 40


@dataclass(frozen=True)
class Distortion:
    """What one camera does to everyone who passes it. Lengths are fractions of the walker's height."""

    stretch: float = 1.0  # of the width
    roll_deg: float = 0.0
    slowdown: float = 1.0
    halo: float = 0.0  # added all round the outline, or eaten from it if negative
    blur: float = 0.0
    lost_rows: tuple[float, float] = (0.0, 0.0)  # from the top

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        """Mostly one fault, and sometimes two."""
        lost_row, lost_height = np.clip(rng.uniform(-0.2, 1.3), 0.05, 0.95), rng.uniform(0.02, 0.08)
        faults = {
            "stretch": np.exp(rng.uniform(-0.75, 0.6)),
            "roll_deg": rng.uniform(-16, 16),
            "slowdown": np.exp(rng.uniform(-0.4, 1.2)),
            "halo": rng.uniform(-0.025, 0.04),
            "blur": rng.uniform(0.005, 0.04),
            "lost_rows": (lost_row - lost_height, lost_row + lost_height),
        }
        chosen = rng.choice(list(faults), 1 + (rng.random() < 0.3), replace=False, p=FAULT_SHARES)
        return cls(**{name: faults[name] for name in chosen})

    def applied(self, silhouette: Silhouette) -> Silhouette:
        height = len(silhouette.mask)
        mask = np.pad(silhouette.mask, PADDING_PX)
        mask[slice(*(PADDING_PX + round(row * height) for row in self.lost_rows))] = 0
        if self.halo:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (1 + round(2 * abs(self.halo) * height),) * 2)
            mask = cv2.dilate(mask, disc) if self.halo > 0 else cv2.erode(mask, disc)
        if self.blur:
            mask = cv2.GaussianBlur(mask, (0, 0), self.blur * height)
        mask = cv2.resize(mask, None, fx=self.stretch, fy=1, interpolation=cv2.INTER_AREA)
        rows, columns = mask.shape
        mask = cv2.warpAffine(mask, cv2.getRotationMatrix2D((columns / 2, rows / 2), self.roll_deg, 1), (columns, rows))
        left, top, width, height = cv2.boundingRect(above(mask))
        box = silhouette.box._replace(x=silhouette.box.x * self.stretch, w=silhouette.box.w * self.stretch)
        cropped = mask[top : top + height, left : left + width] if height else silhouette.mask
        return Silhouette(silhouette.time_s * self.slowdown, box, cropped)


def render_shard(seed: int) -> Floats:
    """Signature rows, (cameras, people, undistorted and distorted, 1 + features)."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng([2, seed])
    return np.array([_camera(rng) for _ in range(CAMERAS_PER_SHARD)])


def _camera(rng: np.random.Generator) -> Floats:
    view = walks.draw_view(walks.MODELLED, rng.random() < walks.FRONTAL_PEOPLE, rng)
    if rng.random() < UNIFORM_SHARE:
        return _uniformed(view, rng)
    distortion = Distortion.draw(rng)
    pairs = []
    for walker in walks.MODELLED.draw(rng, PEOPLE_PER_CAMERA):
        plain = _rightwards(walker, view, rng.integers(2**32))
        pairs.append([_row(plain), _row([distortion.applied(each) for each in plain])])
    return np.array(pairs)


def _uniformed(view: tuple[float, float], rng: np.random.Generator) -> Floats:
    outfit = Outfit.draw(rng)
    uniform = outfit.with_overcoat(rng) if rng.random() < OVERCOAT_SHARE else outfit.with_coat(rng)
    pairs = []
    for walker in walks.CAPTURED.draw(rng, PEOPLE_PER_CAMERA):
        seed = rng.integers(2**32)
        dressed = walker._replace(outfit=uniform)
        pairs.append([_row(_rightwards(each, view, seed)) for each in (walker, dressed)])
    return np.array(pairs)


def _rightwards(walker: walks.Walker, view: tuple[float, float], seed: int) -> list[Silhouette]:
    """A tilt leans walkers forwards or backwards by their direction, so a camera keeps to one."""
    silhouettes = walks.render_cycle(walker, view, np.random.default_rng(seed))
    return silhouettes if silhouettes[0].box.x <= silhouettes[-1].box.x else [_mirrored(each) for each in silhouettes]


def _row(silhouettes: list[Silhouette]) -> Floats:
    """With the rhythm that the pipeline would find, which is wrong in a much slowed clip."""
    times_s = travel.times(silhouettes)
    canvases = np.array([canvas.normalise(silhouette.mask) for silhouette in silhouettes])
    rhythm = find_rhythm(times_s, canvases, abs(travel.velocity(silhouettes)[0]))
    frames = max(np.searchsorted(times_s, times_s[0] + 1.1 * rhythm.period_s), MIN_FRAMES)
    cycle = Cycle(silhouettes[:frames], canvases[:frames], rhythm.period_s, rhythm.sideways, rhythm.fit)
    return Signature.of_cycles([AlignedCycle.of(cycle)], cycle.sideways).rows[0]


def _mirrored(silhouette: Silhouette) -> Silhouette:
    box = silhouette.box
    return Silhouette(silhouette.time_s, box._replace(x=-box.x - box.w), silhouette.mask[:, ::-1].copy())
