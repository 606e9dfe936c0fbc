"""Writes H.264 video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av

from gaitwatch.arrays import Image

TICKS_PER_S = 90_000


@contextmanager
def video_writer(path: Path, fps: int = 25) -> Iterator[Callable[[Image, float], None]]:
    """Gives a function that takes a BGR picture and its time. The first picture sets the size."""
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "crf": "20", "g": str(fps), "bf": "0", "threads": "1"}
        stream = container.add_stream("libx264", rate=fps, options=options)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        time_base = Fraction(1, TICKS_PER_S)
        encoder.time_base = time_base

        def write(picture: Image, time_s: float) -> None:
            if not encoder.is_open:
                encoder.height, encoder.width = (side + side % 2 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = round(time_s * TICKS_PER_S)
            frame.time_base = time_base
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode())
