"""CPU per frame, side by side: python -m benchmarks.speed

The pipeline is timed through the running service, over all of its processes.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import cv2

from benchmarks import datasets
from benchmarks.accuracy import print_markdown
from benchmarks.service import Service

ROUNDS = 5
RECORDING, PASSES = "person01_d1.mp4", 4
SIZES = {
    "720p": ("scale=960:720,pad=1280:720:160:0:gray", "2M"),
    "1080p": ("scale=1440:1080,pad=1920:1080:240:0:gray", "4M"),
}


def enlarged(size: str) -> Path:
    def build(folder: Path) -> None:
        scale, bit_rate = SIZES[size]
        encoding = ["-vf", f"{scale},noise=alls=5:allf=t", "-preset", "veryfast", "-bf", 0, "-g", 50, "-b:v", bit_rate]
        datasets.ffmpeg("-i", datasets.DATA / "kth" / RECORDING, *encoding, folder / "clip.mp4")

    return datasets.cached(f"speed-{size}", build) / "clip.mp4"


def decode_only(clip: Path) -> int:
    with av.open(clip) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def opencv_mog2(clip: Path, size: tuple[int, int] | None) -> None:
    capture = cv2.VideoCapture(str(clip), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    subtractor = cv2.createBackgroundSubtractorMOG2()
    while (frame := capture.read()[1]) is not None:
        subtractor.apply(cv2.resize(frame, size) if size else frame)


def cpu_s(job: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    before = clock()
    job()
    return clock() - before


def measure(service: Service, clip: Path) -> dict[str, float]:
    """The median of rounds in which the contenders take turns, in ms per frame."""

    def pipeline() -> None:
        subjects = [walk["subject"] for walk in service.identify(clip)["walks"]]
        assert subjects == ["01"] * PASSES, subjects

    frames = decode_only(clip)
    rounds = [
        {
            "decode only": cpu_s(lambda: decode_only(clip)),
            "whole pipeline": cpu_s(pipeline, service.cpu_s),
            "OpenCV MOG2, 640×360": cpu_s(lambda: opencv_mog2(clip, (640, 360))) if number < 2 else None,
            "OpenCV MOG2, full size": cpu_s(lambda: opencv_mog2(clip, None)) if number < 1 else None,
        }
        for number in range(ROUNDS)
    ]
    return {name: 1000 * median(each[name] for each in rounds if each[name]) / frames for name in rounds[0]}


def main() -> None:
    cv2.setNumThreads(1)
    with TemporaryDirectory() as folder, Service(Path(folder), upload_workers=1) as service:
        for recording in sorted((datasets.DATA / "kth").glob("*_d1.mp4"))[:10]:
            service.enrol(recording.stem[6:8], recording)
        costs = {size: measure(service, enlarged(size)) for size in SIZES}
    print_markdown(
        ["CPU ms per frame (times decode only)", *costs["720p"]],
        (
            [size, *(f"{ms:.2f} ({ms / each['decode only']:.2f})" for ms in each.values())]
            for size, each in costs.items()
        ),
    )


if __name__ == "__main__":
    main()
