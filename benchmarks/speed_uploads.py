"""The speed cases that are uploads. Contenders take turns, and each figure is the median of the rounds."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import av
import cv2

from benchmarks import speed_clips as clips
from benchmarks.figures import Measurement, timed
from harness.service import Service

ROUNDS = 5
SHORT_ROUNDS = 15
LONG_ROUNDS = 1
HALF_TIME_TARGETS = {"720p": 1.2, "1080p": 1.2, "640×480": 1.6}
MOG2_SIZES = ("720p", "1080p")
CROWD_YIELD = 0.85  # of the passes that must give a walk: the cuts between them spoil a few


def half_time(service: Service) -> Iterator[Measurement]:
    for size, target in HALF_TIME_TARGETS.items():
        clip = clips.enlarged(size)
        case = f"{size}, a person half of the time"
        figure, ours_s = _against_decoding(case, service, clip, target, _named(["01"] * 4))
        yield figure
        if size not in MOG2_SIZES:
            continue
        for name, scaled, times in (("640×360", (640, 360), 2), ("full size", None, 6)):
            mog2_s = timed(lambda: opencv_mog2(clip, scaled), time.process_time)  # noqa: B023
            yield Measurement(f"{size}, OpenCV with MOG2 at {name}", mog2_s / ours_s, "× ours", at_least=times)


def five_people(service: Service) -> Iterator[Measurement]:
    def check(walks: list[Any]) -> None:
        found = Counter(walk["candidates"][0]["subject"] for walk in walks)
        for person in clips.CROWD:
            assert found[person] >= int(CROWD_YIELD * clips.crowd_passes(person)), found

    yield _against_decoding("720p, five people all the time", service, clips.crowd(), 2.0, check)[0]


def empty_upload(service: Service) -> Iterator[Measurement]:
    for name, clip in (("trembling", clips.empty()), ("still", clips.still())):
        yield _against_decoding(f"720p, an empty scene, {name}, uploaded", service, clip, 0.12, _named([]))[0]


def idle_upload(service: Service) -> Iterator[Measurement]:
    for name, clip in clips.idle_scenes().items():
        case = f"720p, an empty scene, {name}, uploaded"
        yield _against_decoding(case, service, clips.lengthened(clip), 0.5, _named([]), LONG_ROUNDS)[0]


def short_upload(service: Service) -> Iterator[Measurement]:
    for name, clip in clips.short_uploads().items():
        ours_s, decode_s = _in_turns(service, clip, _named(["01"]), SHORT_ROUNDS, time.perf_counter, time.perf_counter)
        detail = f"{1000 * ours_s:.0f} against {1000 * decode_s:.0f} ms of wall time"
        yield Measurement(f"identify on 5 s of 720p, {name}", ours_s / decode_s, "× decode", detail, at_most=1.5)


def decode_only(clip: Path) -> int:
    with av.open(clip) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def opencv_mog2(clip: Path, size: tuple[int, int] | None) -> None:
    cv2.setNumThreads(1)
    capture = cv2.VideoCapture(str(clip), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    subtractor = cv2.createBackgroundSubtractorMOG2()
    while (frame := capture.read()[1]) is not None:
        subtractor.apply(cv2.resize(frame, size) if size else frame)


Check = Callable[[list[Any]], None]
Clock = Callable[[], float]


def _named(subjects: list[str]) -> Check:
    def check(walks: list[Any]) -> None:
        assert [walk["subject"] for walk in walks] == subjects, [walk["subject"] for walk in walks]

    return check


def _against_decoding(
    case: str, service: Service, clip: Path, target: float, check: Check, rounds: int = ROUNDS
) -> tuple[Measurement, float]:
    ours_s, decode_s = _in_turns(service, clip, check, rounds, service.cpu_s, time.thread_time)
    frames = decode_only(clip)
    detail = f"{1000 * ours_s / frames:.2f} against {1000 * decode_s / frames:.2f} ms of CPU a frame"
    return Measurement(case, ours_s / decode_s, "× decode", detail, at_most=target), ours_s


def _in_turns(service: Service, clip: Path, check: Check, rounds: int, ours: Clock, own: Clock) -> tuple[float, float]:
    """The seconds that identifying takes by the first clock, and that decoding takes by the second."""
    pairs = [
        (timed(lambda: check(service.identify(clip)["walks"]), ours), timed(lambda: decode_only(clip), own))
        for _ in range(rounds)
    ]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
