import subprocess
import sys

import cv2
import numpy as np

from gaitwatch.synthetic.film import PASS_S
from gaitwatch.video.clip import clip_frames
from harness.scenes import inspect


def test_inspect_gives_every_frames_box_and_mask_and_a_video(clip, tmp_path):
    found = inspect(clip(1), "--masks", tmp_path / "masks", "--video", tmp_path / "drawn.mp4")
    (walk,) = found["walks"]
    assert "subject" not in walk and found["skipped"] == []
    np.testing.assert_allclose(np.diff([box["t"] for box in walk["boxes"]]), 0.04, atol=1e-3)
    assert sorted(file.name for file in (tmp_path / "masks").iterdir()) == [
        f"{n:06d}.png" for n in range(int(PASS_S * 25))
    ]
    box = walk["boxes"][30]
    mask = cv2.imread(str(tmp_path / "masks" / f"{round(box['t'] * 25):06d}.png"), cv2.IMREAD_UNCHANGED)
    assert mask.shape == (270, 480)
    np.testing.assert_allclose(cv2.boundingRect(mask), [box[side] for side in "xywh"], atol=2)

    drawn = [frame.to_bgr().astype(int) for frame in clip_frames(tmp_path / "drawn.mp4")]
    green = [
        np.sum(picture[..., 1] - picture[..., ::2].max(axis=2) > 40)
        for picture in (drawn[0], drawn[round(box["t"] * 25)])
    ]
    assert len(drawn) == PASS_S * 25 and green[0] == 0 and green[1] > 50


def test_a_bad_file_gets_one_line_and_no_traceback(tmp_path):
    (tmp_path / "notes.mp4").write_text("hello")
    done = subprocess.run(
        [sys.executable, "-m", "gaitwatch", "inspect", tmp_path / "notes.mp4"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "not a video" in done.stderr


def test_the_runtime_is_kept_from_phoning_home():
    name = "'ORT_DISABLE_TELEMETRY'"
    script = f"import os; os.environ.pop({name}); import gaitwatch; print(os.environ[{name}])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"
