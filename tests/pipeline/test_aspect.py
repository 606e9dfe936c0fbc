import pytest

from gaitwatch.gait.proportions import Proportions
from gaitwatch.gait.reasons import Certainty
from gaitwatch.pipeline.aspect import aspect_fault


@pytest.mark.parametrize(
    ("size", "breadths", "travels", "expected"),
    [
        ((1280, 720), [0.85], True, None),  # a slim adult
        ((1280, 720), [1.6], True, None),  # a child in a coat, from above
        ((1080, 1080), [0.95], True, None),  # a square crop
        ((1080, 1080), [0.88], True, (1.333, Certainty.SUSPECTED)),
        ((1080, 1080), [0.78], True, (1.333, Certainty.MEASURED)),
        ((1080, 1080), [0.6], True, (1.778, Certainty.MEASURED)),
        ((1080, 1080), [0.78], False, (1.333, Certainty.SUSPECTED)),  # a crop that follows the walker
        ((960, 1080), [0.7], True, (1.778, Certainty.MEASURED)),  # half width, and not 4:3
        ((704, 576), [0.72], True, (1.778, Certainty.MEASURED)),
        ((640, 480), [0.78], True, (1.778, Certainty.SUSPECTED)),
        ((640, 480), [0.83], True, None),
        ((640, 480), [0.83] * 5, True, (1.778, Certainty.SUSPECTED)),
        ((360, 640), [0.45], True, (1.333, Certainty.SEEN)),
        ((704, 240), [1.95], True, (1.778, Certainty.SUSPECTED)),
    ],
)
def test_only_a_shape_that_no_camera_has_is_corrected(size, breadths, travels, expected):
    fault = aspect_fault(size[0] / size[1], [Proportions(breadth, True, travels) for breadth in breadths])
    assert (fault and (fault.value, fault.certainty)) == expected
