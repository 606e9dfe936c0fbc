"""Aspect, speed and rotation, as the user states them."""

import math

import av
import cv2
import numpy as np
import pytest

from gaitwatch.errors import InputError
from gaitwatch.video.clip import clip_frames, open_clip
from gaitwatch.video.corrections import Corrections
from gaitwatch.video.frame import MAX_PIXELS
from gaitwatch.video.masks import image_frames, mask_frames
from gaitwatch.video.presentation import Presentation
from gaitwatch.video.source import PacketClock
from harness.datasets import ffmpeg

pytestmark = pytest.mark.needs("ffmpeg")


@pytest.mark.parametrize("stated", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_is_clockwise_and_follows_the_files_own(tmp_path, stated, mirrored):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, width=64, height=48)
        stream.set_display_rotation(stated, hflip=mirrored)
        picture = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")) + stream.encode())
    (shown,) = clip_frames(tmp_path / "a.mp4")
    for rotate in (90, 180, 270):
        (turned,) = clip_frames(tmp_path / "a.mp4", corrections=Corrections(rotate=rotate))
        for plane, original in zip(turned.planes, shown.planes, strict=True):
            np.testing.assert_array_equal(plane, np.rot90(original, -rotate // 90))


@pytest.mark.parametrize(
    ("filters", "corrections", "size"),
    [
        ("scale=48:64,setsar=1", Corrections(aspect=1.5), (96, 64)),
        ("scale=48:64,setsar=3", Corrections(aspect=1.5), (96, 64)),
        ("transpose=cclock,scale=32:96,setsar=2", Corrections(rotate=90), (96, 64)),
        ("transpose=cclock,scale=32:96,setsar=1", Corrections(aspect=1.5, rotate=90), (96, 64)),
    ],
)
def test_a_spoilt_picture_is_restored(pattern, tmp_path, filters, corrections, size):
    ffmpeg("-i", pattern, "-vf", filters, "-frames:v", 1, "-crf", 5, tmp_path / "a.mp4")
    (frame,) = clip_frames(tmp_path / "a.mp4", corrections=corrections)
    assert frame.size == size
    assert np.corrcoef(frame.luma.ravel(), next(clip_frames(pattern)).luma.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.h264"])
@pytest.mark.parametrize("speed", [0.25, 2.7])
def test_speed_reaches_frames_and_packets(pattern, tmp_path, name, speed):
    ffmpeg("-i", pattern, "-c:v", "libx264", tmp_path / name)
    corrections = Corrections(speed=speed)
    times_s = [frame.time_s for frame in clip_frames(tmp_path / name, corrections=corrections)]
    assert times_s == pytest.approx(speed * np.arange(150) / 25)
    clock = PacketClock()
    with open_clip(tmp_path / name, corrections) as source:
        for packet in source.packets():
            clock.advance(packet)
    assert clock.now_s == pytest.approx(6 * speed)


def test_images_and_masks_are_corrected_too(tmp_path):
    mask = np.zeros((64, 48), np.uint8)
    mask[:16, :12] = 1
    colour = np.dstack([200 * mask] * 3) + np.arange(48, dtype=np.uint8)[:, None]
    corrections = Corrections(aspect=2 / 3, speed=2, rotate=90)
    expected = np.zeros((96, 64), bool)
    expected[:24, -16:] = True
    for read, image in ((mask_frames, mask), (image_frames, colour)):
        for number in range(3):
            cv2.imwrite(str(tmp_path / f"{number}.png"), image)
        frames = list(read(tmp_path, 10, corrections=corrections))
        assert [frame.time_s for frame in frames] == [0, 0.2, 0.4]
        np.testing.assert_array_equal(frames[0].luma > 110, expected)


def test_no_aspect_makes_a_picture_larger_than_the_limit():
    height, width = Presentation(Corrections(aspect=5)).image(np.zeros((20_000, 16), np.uint8)).shape
    assert width * height == pytest.approx(MAX_PIXELS, rel=0.001)
    assert width / height == pytest.approx(5, rel=0.001)


@pytest.mark.parametrize(
    ("name", "value"),
    [(name, value) for name in ("aspect", "speed", "rotate") for value in (-1, 0.01, 45, 360, math.nan, math.inf)],
)
def test_a_value_out_of_range_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name} is") as refusal:
        Corrections(**{name: value})
    assert refusal.value.code == f"bad_{name}"
