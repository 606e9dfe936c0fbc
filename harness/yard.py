"""One rendered crossing of the yard, as pictures to lay camera faults over."""

from functools import cache

import cv2
import numpy as np

from gaitwatch.synthetic.film import SIZE, Crossing, Walker, pictures
from gaitwatch.video.frame import Frame

TIMES_S, MIDDLE_S = np.arange(105) / 15, 4.0
WALKER = Walker.numbered(1)


@cache
def crossing():
    return list(pictures([Crossing(WALKER, MIDDLE_S)], TIMES_S))


def as_frame(picture, time_s):
    luma, v, u = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    return Frame(float(time_s), (luma, u[::2, ::2].copy(), v[::2, ::2].copy()))


def moved(picture, x, y, zoom=1.0):
    matrix = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), 0, zoom) + np.array([(0, 0, x), (0, 0, y)])
    return cv2.warpAffine(picture, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)
