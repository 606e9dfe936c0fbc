"""Does leaving empty scenes undecoded cost a walk? python -m benchmarks.gating

A rendered walker comes at 50 offsets from the key frames, and the walks are compared with a full decode's.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import print_markdown
from gaitwatch.runtime.processes import use_one_core
from harness.gating import ENCODINGS, OFFSETS, VISITS, compare, film_visits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visit", action="append", choices=VISITS)
    parser.add_argument("--encoding", action="append", choices=ENCODINGS)
    parser.add_argument("--step", type=int, default=1, help="take only every so many offsets")
    options = parser.parse_args()
    use_one_core()
    with TemporaryDirectory() as folder:
        rows = (
            [visit, encoding, *compare(film_visits(Path(folder), VISITS[visit], encoding, options.step))]
            for visit, encoding in product(options.visit or VISITS, options.encoding or ENCODINGS)
        )
        counts = ["walks with a full decode", "let through by the gate", "found whole"]
        print_markdown([f"{OFFSETS // options.step} visits", "encoding", *counts], rows)


if __name__ == "__main__":
    main()
