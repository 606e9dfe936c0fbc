"""Speed against its targets, then the time of every feature: python -m benchmarks.speed [CASE ...]

Everything is timed through a running service, over all of its processes, and must find the expected walks.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import features, speed_cameras, speed_uploads
from benchmarks.accuracy import print_markdown
from benchmarks.figures import Measurement
from harness import datasets
from harness.service import Service

ENROLLED = 10
CASES: dict[str, Callable[[Service], Iterator[Measurement]]] = {
    "half-time": speed_uploads.half_time,
    "five-people": speed_uploads.five_people,
    "empty-upload": speed_uploads.empty_upload,
    "empty-camera": speed_cameras.empty_camera,
    "idle-upload": speed_uploads.idle_upload,
    "idle-camera": speed_cameras.idle_camera,
    "20-cameras": speed_cameras.busy_cameras,
    "128-cameras": speed_cameras.many_cameras,
    "promptness": speed_cameras.promptness,
    "short-upload": speed_uploads.short_upload,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*CASES, *features.PARTS]
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(known)}")
    names = parser.parse_args().cases or known
    if unknown := set(names) - set(known):
        parser.error(f"no such case: {', '.join(unknown)}")
    if cases := [name for name in names if name in CASES]:
        print_targets(cases)
    if parts := [name for name in names if name in features.PARTS]:
        features.print_timings(parts)


def print_targets(names: list[str]) -> None:
    with TemporaryDirectory() as folder, Service(Path(folder), upload_workers=1) as service:
        for recording in sorted((datasets.DATA / "kth").glob("*_d1.mp4"))[:ENROLLED]:
            service.enrol(recording.stem[6:8], recording)
        rows = (figure.row() for name in names for figure in CASES[name](service))
        print_markdown(["case", "measured", "target", "detail"], rows)


if __name__ == "__main__":
    main()
