"""Mutated uploads, and schemathesis over the OpenAPI document: python -m benchmarks.fuzz"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gaitwatch.synthetic.film import Walker
from harness.fuzz import mutate_uploads, run_schemathesis
from harness.mask_clips import FPS, mask_zip
from harness.service import Service


def main() -> None:
    with TemporaryDirectory() as scratch, Service(folder := Path(scratch)) as service:
        service.enrol("one", mask_zip(folder / "one.zip", Walker.numbered(1)), input="silhouettes", fps=FPS)
        began = time.perf_counter()
        print(dict(mutate_uploads(service, folder, 2000)), f"in {time.perf_counter() - began:.0f} s")
        print(run_schemathesis(service, folder, examples=100))


if __name__ == "__main__":
    main()
