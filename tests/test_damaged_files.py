"""However a file is broken, the answer is findings or an error meant for users."""

import zipfile
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.datasets import ffmpeg
from gaitwatch.errors import InputError
from gaitwatch.gait.observation import observe_recording
from gaitwatch.gait.recording import findings, scan
from gaitwatch.inputs import Input
from gaitwatch.video.frame import Frame

PLACES = st.floats(0, 1, exclude_max=True)
CHANGES = st.lists(st.tuples(PLACES | st.floats(0, 0.02) | st.floats(0.95, 0.999), st.integers(0, 255)), max_size=12)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, clip):
    folder = tmp_path_factory.mktemp("damaged")
    for name in ("clip.mp4", "clip.mkv", "clip.ts", "clip.avi"):
        ffmpeg("-ss", 3, "-t", 0.4, "-i", clip(1), "-vf", "scale=160:90", "-c:v", "libx264", folder / name)
    with zipfile.ZipFile(folder / "masks.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(6):
            archive.writestr(f"{number}.png", cv2.imencode(".png", np.pad(np.ones((50, 15), np.uint8), 10))[1])
    return folder


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts", "clip.avi", "masks.zip"])
@settings(max_examples=100)
@given(CHANGES, st.just(1.0) | PLACES)
def test_changed_bytes(folder, name, changes, kept):
    data = bytearray((folder / name).read_bytes())
    for place, value in changes:
        data[int(place * len(data))] = value
    (folder / "broken").write_bytes(data[: int(kept * len(data))])
    with suppress(InputError):
        found = observe_recording(folder / "broken", Input.SILHOUETTES if "zip" in name else Input.VIDEO, 25, True)
        assert found.walks or found.skipped


@given(st.integers(0, 1000), st.integers(16, 700), st.integers(16, 700), st.sampled_from(Input))
def test_nonsense_pictures_of_any_shape_give_no_walk(seed, width, height, kind):
    rng = np.random.default_rng(seed)

    def frame(index):
        luma = cv2.resize(rng.integers(0, 256, rng.integers(1, 9, 2), np.uint8), (width, height))
        grey = np.full(((height + 1) // 2, (width + 1) // 2), 128, np.uint8)
        return Frame(index / 10, (luma, grey, grey) if kind is Input.VIDEO else (np.uint8(255) * (luma > 160),))

    found = findings(scan(map(frame, range(8)), kind))
    assert found.walks == [] and found.skipped
