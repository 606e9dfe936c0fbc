"""Speed against its targets: python -m benchmarks.speed [CASE ...]

Everything is timed through a running service, over all of its processes, and must find the expected walks.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import datasets, speed_cameras, speed_uploads
from benchmarks.accuracy import print_markdown
from benchmarks.figures import Figure
from benchmarks.service import Service

ENROLLED = 10
CASES: dict[str, Callable[[Service], Iterator[Figure]]] = {
    "half-time": speed_uploads.half_time,
    "five-people": speed_uploads.five_people,
    "empty-upload": speed_uploads.empty_upload,
    "empty-camera": speed_cameras.empty_camera,
    "16-cameras": speed_cameras.busy_cameras,
    "64-cameras": speed_cameras.many_cameras,
    "promptness": speed_cameras.promptness,
    "short-upload": speed_uploads.short_upload,
}
ONE_CORE_CASES = {  # half the load, for when the other core is not free
    "8-cameras": partial(speed_cameras.busy_cameras, cores=1),
    "32-cameras": partial(speed_cameras.many_cameras, cores=1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = {**CASES, **ONE_CORE_CASES}
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(known)}")
    names = parser.parse_args().cases or CASES
    if unknown := set(names) - set(known):
        parser.error(f"no such case: {', '.join(unknown)}")
    with TemporaryDirectory() as folder, Service(Path(folder), upload_workers=1) as service:
        for recording in sorted((datasets.DATA / "kth").glob("*_d1.mp4"))[:ENROLLED]:
            service.enrol(recording.stem[6:8], recording)
        rows = (figure.row() for name in names for figure in known[name](service))
        print_markdown(["case", "measured", "target", "detail"], rows)


if __name__ == "__main__":
    main()
