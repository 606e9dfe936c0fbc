import numpy as np

from gaitwatch.storage.preview_format import decode_preview, encode_preview
from harness.answers import assert_shows_a_walk, picture


def test_a_stored_preview_is_small_and_shows_the_same_outlines(observation):
    original = observation(1).preview
    stored = encode_preview(original)
    assert len(stored) < 1200
    assert_shows_a_walk(shown := decode_preview(stored))
    assert np.abs(picture(shown).astype(int) - picture(original)).mean() < 5
