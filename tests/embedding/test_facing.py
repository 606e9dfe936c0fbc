"""Which way a walker faces, when their travel does not say."""

from dataclasses import replace

import numpy as np
import pytest

from gaitwatch.embedding.signature import Signature
from gaitwatch.gait.energy import energy_images, finished_energy_image
from harness import rendered


def on_the_spot(walk, step):
    """As masks that are cropped to the walker. A step of -1 mirrors them."""
    cycles = [
        replace(
            cycle,
            silhouettes=[replace(each, anchored=False) for each in cycle.silhouettes],
            canvases=cycle.canvases[..., ::step],
        )
        for cycle in walk.cycles
    ]
    return replace(walk, cycles=cycles)


@pytest.mark.parametrize("heading_deg", [0, -40, 40])
@pytest.mark.parametrize("number", range(4))
def test_an_energy_image_is_turned_to_the_right(number, heading_deg):
    right = (255 * energy_images(rendered.walk(number, heading_deg=heading_deg))[0]).astype(np.uint8)
    for given in (right, right[:, ::-1].copy()):
        placed = 255 * finished_energy_image(given)
        assert np.linalg.norm(placed - right) < np.linalg.norm(placed - right[:, ::-1])


def test_a_mirrored_walk_has_the_same_signature():
    walk = rendered.walk(1, heading_deg=-30)
    one, other = (Signature.of(on_the_spot(walk, step)).rows for step in (1, -1))
    assert np.allclose(one, other, atol=1e-3)
