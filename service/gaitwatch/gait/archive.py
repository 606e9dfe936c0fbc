"""A walk's outlines as bytes: the form in which enrolments are stored. A NumPy .npz, with no pickle."""

from io import BytesIO
from itertools import islice

import numpy as np

from gaitwatch.gait.canvas import normalise
from gaitwatch.gait.walk import Cycle, Walk
from gaitwatch.vision.box import Box
from gaitwatch.vision.silhouette import Silhouette


def pack(walk: Walk) -> bytes:
    silhouettes = walk.silhouettes
    file = BytesIO()
    np.savez_compressed(
        file,
        frame_size=walk.frame_size,
        cycles=[(len(cycle.silhouettes), cycle.period_s, cycle.sideways, cycle.quality) for cycle in walk.cycles],
        times_s=[silhouette.time_s for silhouette in silhouettes],
        boxes=[silhouette.box for silhouette in silhouettes],
        anchored=[silhouette.anchored for silhouette in silhouettes],
        shapes=[silhouette.mask.shape for silhouette in silhouettes],
        pixels=np.concatenate([silhouette.mask.ravel() for silhouette in silhouettes]),
    )
    return file.getvalue()


def unpack(data: bytes) -> Walk:
    arrays = np.load(BytesIO(data), allow_pickle=False)
    shapes = arrays["shapes"]
    masks = np.split(arrays["pixels"], np.cumsum(shapes.prod(axis=1))[:-1])
    anchors = arrays["anchored"].tolist() if "anchored" in arrays else [True] * len(shapes)
    frames = zip(arrays["times_s"].tolist(), arrays["boxes"].tolist(), masks, shapes, anchors, strict=True)
    silhouettes = (
        Silhouette(time_s, Box(*box), mask.reshape(shape), anchored=anchored)
        for time_s, box, mask, shape, anchored in frames
    )
    cycles = []
    for count, period_s, sideways, quality in arrays["cycles"].tolist():
        own = list(islice(silhouettes, int(count)))
        cycles.append(Cycle(own, np.array([normalise(each.mask) for each in own]), period_s, bool(sideways), quality))
    width, height = arrays["frame_size"].tolist()
    return Walk(0, cycles, (width, height))
