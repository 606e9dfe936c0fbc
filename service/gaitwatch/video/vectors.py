"""The motion that the encoder found. FFmpeg gives it for H.264, and not for H.265."""

import av
import numpy as np
from av.sidedata.motionvectors import MotionVectors
from av.sidedata.sidedata import Type as SideData

from gaitwatch.arrays import Floats

VECTOR_CODECS = ("h264",)
BLOCK_PX = 16


def motion_vectors(picture: av.VideoFrame) -> Floats | None:
    """(rows, columns, 2): the stored pixels across and down that each block has moved. None if none was predicted."""
    side_data = picture.side_data.get(SideData.MOTION_VECTORS)
    if not isinstance(side_data, MotionVectors):
        return None
    vectors = side_data.to_ndarray()
    rows = vectors["dst_y"] // BLOCK_PX
    columns = vectors["dst_x"] // BLOCK_PX
    # Coded pictures are whole blocks, and pairs of blocks if they are interlaced.
    shape = (picture.height // BLOCK_PX + 2, picture.width // BLOCK_PX + 1)
    places = np.ravel_multi_index((rows, columns), shape, mode="clip")
    to_pixels = vectors["source"] / vectors["motion_scale"]  # the source is -1 for the past and 1 for the future
    moves = np.zeros((shape[0] * shape[1], 2), np.float32)
    moves[places, 0] = vectors["motion_x"] * to_pixels
    moves[places, 1] = vectors["motion_y"] * to_pixels
    return moves.reshape(*shape, 2)
