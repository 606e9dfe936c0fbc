import cv2
import numpy as np

from gaitwatch import find_walks
from gaitwatch.synthetic.film import CAMERA, Crossing, Walker, pictures
from gaitwatch.video.writer import video_writer


def test_a_walker_of_48_pixels_is_found_in_4k(tmp_path):
    times_s = np.arange(0, 3, 0.1)
    scale = 48 / CAMERA.stature_px
    with video_writer(tmp_path / "4k.mp4", 10) as write:
        for time_s, picture in zip(times_s, pictures([Crossing(Walker.numbered(1), 1.5)], times_s), strict=True):
            small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            borders = (1000, 1160 - small.shape[0], 2000, 1840 - small.shape[1])
            write(cv2.copyMakeBorder(small, *borders, cv2.BORDER_CONSTANT, value=(150, 150, 150)), float(time_s))
    assert len(find_walks(tmp_path / "4k.mp4").walks) == 1
