"""Rendered walks as zips of masks, which a service reads quickly."""

import zipfile
from pathlib import Path

import cv2
import numpy as np

from gaitwatch.pipeline.drawing import foreground
from gaitwatch.synthetic.camera import Camera, Figure
from gaitwatch.synthetic.film import Walker
from gaitwatch.synthetic.outlines import outlines

FPS = 15
MASKS = {"input": "silhouettes", "fps": FPS}


def mask_zip(path: Path, walker: Walker, frames: int = 40) -> Path:
    times_s = (np.arange(frames) - frames // 2) / FPS
    figure = Figure.walking(walker.person, walker.outfit, times_s)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, each in enumerate(outlines(figure, Camera(centre_px=(200, 80)), times_s, np.random.default_rng(0))):
            archive.writestr(f"{number}.png", cv2.imencode(".png", foreground((400, 160), [each]))[1].tobytes())
    return path
