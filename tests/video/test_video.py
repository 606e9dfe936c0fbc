import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitwatch.errors import InputError
from gaitwatch.pipeline.recording import find_walks
from gaitwatch.video.clip import clip_frames, open_clip
from gaitwatch.video.decoder import Decoder
from gaitwatch.video.loss import start_listening
from gaitwatch.video.timeline import Timeline
from harness.datasets import DATA, ffmpeg

STAMPS = st.lists(st.none() | st.floats(-1e6, 1e6) | st.floats(0, 3), max_size=50)
FORMATS = [path for path in sorted((DATA / "formats").glob("*")) if "audio" not in path.name]


@given(STAMPS, st.booleans())
def test_time_only_goes_forward(stamps, keep_gaps):
    timeline = Timeline(keep_gaps)
    times = [time_s for stamp in stamps if (time_s := timeline.place(stamp, None)) is not None]
    assert times == sorted(times) and times[:1] in ([], [0])


@pytest.mark.parametrize(
    ("stamps", "keep_gaps", "times"),
    [
        ([10, 10.5, 9000, 11.5], False, [0, 0.5, None, 1.5]),
        ([10, 10.5, 10.25, 11], False, [0, 0.5, None, 1]),
        ([None, 0.04, 0.08], False, [0, 0.04, 0.08]),
        ([10, 10.5, 0, 0.5, 1], True, [0, 0.5, None, 2.5, 3]),
        ([10, 70, 70.5, 71], True, [0, None, 60.5, 61]),
        ([10, 70, 70.5, 71], False, [0, None, 2, 2.5]),
    ],
)
def test_strays_are_dropped_and_jumps_become_gaps(stamps, keep_gaps, times):
    timeline = Timeline(keep_gaps)
    assert [timeline.place(stamp, None) for stamp in stamps] == times


def as_a_player_shows(path, folder):
    ffmpeg("-i", path, "-frames:v", 1, "-pix_fmt", "gray", folder / "shown.png")
    return cv2.imread(str(folder / "shown.png"), cv2.IMREAD_GRAYSCALE)


def assert_same_picture(luma, shown):
    assert luma.shape == shown.shape
    assert shown.std() == luma.std() == 0 or np.corrcoef(luma.ravel(), shown.ravel())[0, 1] > 0.98


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_every_orientation_is_decoded_upright(tmp_path, degrees, mirrored):
    with av.open(tmp_path / "turned.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, width=64, height=48)
        stream.set_display_rotation(degrees, hflip=mirrored)
        picture = cv2.resize(np.random.default_rng(0).integers(0, 255, (3, 4), np.uint8), (64, 48))
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")) + stream.encode())
    assert_same_picture(
        next(clip_frames(tmp_path / "turned.mp4")).luma, as_a_player_shows(tmp_path / "turned.mp4", tmp_path)
    )


@pytest.mark.needs("ffmpeg", "data")
@pytest.mark.parametrize("path", FORMATS, ids=lambda path: path.name)
def test_phone_formats_are_decoded_upright_and_answered(service, path, tmp_path):
    assert_same_picture(next(clip_frames(path)).luma, as_a_player_shows(path, tmp_path))
    found = service.identify(path)
    assert found["walks"] == [] and found["skipped"]


@pytest.mark.needs("data")
def test_an_audio_file_is_refused_by_name():
    with pytest.raises(InputError, match="only audio"):
        find_walks(DATA / "formats" / "sample_audio_only.mp4")


@pytest.fixture
def as_in_a_camera_worker():
    start_listening()
    yield
    av.logging.set_level(None)


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("loss", ["frame", "key frame", "tail"])
def test_no_frame_smeared_by_loss_gets_through(as_in_a_camera_worker, clip, tmp_path, codec, loss):
    options = ["-preset", "ultrafast", "-bf", 0, "-g", 25, "-x265-params", "log-level=0:bframes=0:open-gop=0"]
    ffmpeg("-i", clip(1), "-ss", 1, "-t", 4, "-c:v", codec, *options, tmp_path / "sound.mp4")
    sound = {round(frame.time_s, 2): frame.luma.copy() for frame in clip_frames(tmp_path / "sound.mp4")}
    with open_clip(tmp_path / "sound.mp4") as source:
        decoder, frames = Decoder(source.stream, Timeline(keep_gaps=True)), []
        for index, packet in enumerate(source.packets()):
            if index == (50 if loss == "key frame" else 60):
                if loss != "tail":
                    continue
                kept = bytes(packet)[4 : packet.size // 2]
                damaged = av.Packet(len(kept).to_bytes(4) + kept)
                damaged.pts, damaged.time_base = packet.pts, packet.time_base
                packet = damaged
            frames += decoder.decode(packet)
    assert frames[-1].time_s > 3.5
    assert all(np.array_equal(frame.luma, sound[round(frame.time_s, 2)]) for frame in frames)


@pytest.mark.needs("ffmpeg")
def test_a_change_of_size_and_pixel_format_mid_stream_loses_no_walk(clip, tmp_path):
    ffmpeg("-i", clip(1), "-c", "copy", tmp_path / "first.ts")
    ffmpeg(
        "-i",
        clip(2),
        "-vf",
        "scale=640:360",
        "-pix_fmt",
        "yuv444p",
        "-c:v",
        "libx264",
        "-g",
        25,
        "-preset",
        "ultrafast",
        tmp_path / "second.ts",
    )
    (tmp_path / "both.ts").write_bytes((tmp_path / "first.ts").read_bytes() + (tmp_path / "second.ts").read_bytes())
    assert [walk.frame_size for walk in find_walks(tmp_path / "both.ts").walks] == [(480, 270), (640, 360)]


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize(
    ("source", "code"), [("s=5000x3000:d=0.04", "unsupported_frame_size"), ("s=32x32:r=0.01:d=4000", "too_long")]
)
def test_video_past_a_limit_is_refused_before_it_is_decoded(tmp_path, source, code):
    ffmpeg("-f", "lavfi", "-i", f"color={source}", "-preset", "ultrafast", tmp_path / "large.mp4")
    with pytest.raises(InputError) as refusal:
        next(clip_frames(tmp_path / "large.mp4"))
    assert refusal.value.code == code
