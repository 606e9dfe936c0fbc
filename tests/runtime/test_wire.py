"""Messages survive packing."""

import numpy as np

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.runtime import wire


def test_a_walk_crosses_the_wire_whole(observation):
    sent = observation(1)
    walk = wire.unpack(wire.pack(CameraObservation("door", sent, 1.5)), CameraObservation).walk
    np.testing.assert_array_equal(walk.signature.rows, sent.signature.rows)
    assert vars(walk) | {"signature": None} == vars(sent) | {"signature": None}
