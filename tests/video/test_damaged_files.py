"""However a file is broken, the answer is findings or an error meant for users."""

import struct
import tracemalloc
import zipfile
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitwatch.errors import InputError
from gaitwatch.inputs import Input
from gaitwatch.pipeline.observation import observe_recording
from gaitwatch.pipeline.recording import findings, scan
from gaitwatch.video.frame import Frame
from gaitwatch.video.masks import mask_frames
from harness.datasets import ffmpeg

PLACES = st.floats(0, 1, exclude_max=True)
CHANGES = st.lists(st.tuples(PLACES | st.floats(0, 0.02) | st.floats(0.95, 0.999), st.integers(0, 255)), max_size=12)
ZIPS = {"deflate.zip": zipfile.ZIP_DEFLATED, "bzip2.zip": zipfile.ZIP_BZIP2, "lzma.zip": zipfile.ZIP_LZMA}
MASK = np.pad(np.full((50, 15), 255, np.uint8), 10)
MIB = 2**20


@pytest.fixture(scope="module")
def folder(tmp_path_factory, clip):
    folder = tmp_path_factory.mktemp("damaged")
    for name in ("clip.mp4", "clip.mkv", "clip.ts", "clip.avi"):
        ffmpeg("-ss", 3, "-t", 0.4, "-i", clip(1), "-vf", "scale=160:90", "-c:v", "libx264", folder / name)
    for name, method in ZIPS.items():
        with zipfile.ZipFile(folder / name, "w", method) as archive:
            for number in range(6):
                archive.writestr(f"{number}.png", cv2.imencode(".png", MASK // 255)[1])
    return folder


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts", "clip.avi", *ZIPS])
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


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("name", ZIPS)
def test_a_sound_zip_is_read_however_it_is_packed(folder, name):
    np.testing.assert_array_equal([frame.luma for frame in mask_frames(folder / name)], [MASK] * 6)


@pytest.mark.parametrize("name", ZIPS)
def test_a_zip_bomb_is_refused_without_being_unpacked(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "honest.zip", "w", ZIPS[name]) as archive:
        archive.writestr("0.png", bytes(65 * MIB))
    data = (tmp_path / "honest.zip").read_bytes()
    (tmp_path / "lying.zip").write_bytes(data.replace(struct.pack("<I", 65 * MIB), struct.pack("<I", 1000)))
    tracemalloc.start()
    try:
        for bomb in ("honest.zip", "lying.zip"):
            with pytest.raises(InputError):
                next(mask_frames(tmp_path / bomb))
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()


@given(st.integers(0, 1000), st.integers(16, 700), st.integers(16, 700), st.sampled_from(Input))
def test_nonsense_pictures_of_any_shape_give_no_walk(seed, width, height, kind):
    rng = np.random.default_rng(seed)

    def frame(index):
        luma = cv2.resize(rng.integers(0, 256, rng.integers(1, 9, 2), np.uint8), (width, height))
        grey = np.full(((height + 1) // 2, (width + 1) // 2), 128, np.uint8)
        return Frame(index / 10, (luma, grey, grey) if kind is Input.VIDEO else (np.uint8(255) * (luma > 160),))

    found = findings(scan(map(frame, range(8)), kind))
    assert found.walks == [] and found.skipped
