"""Does leaving empty scenes undecoded cost a walk? python -m benchmarks.gating

A rendered walker comes at every offset from key frames 2 s apart, and the walks are compared with a full decode's.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import print_markdown
from gaitwatch.runtime.processes import use_one_core
from harness.gating import ENCODINGS, KEY_EVERY, VISITS, compare, film_visits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visit", action="append", choices=VISITS)
    parser.add_argument("--encoding", action="append", choices=ENCODINGS)
    options = parser.parse_args()
    use_one_core()
    with TemporaryDirectory() as folder:
        rows = (
            [visit, encoding, *compare(film_visits(Path(folder), VISITS[visit], encoding, step=1))]
            for visit, encoding in product(options.visit or VISITS, options.encoding or ENCODINGS)
        )
        print_markdown([f"{KEY_EVERY} visits", "encoding", "walks with a full decode", "whole with gating"], rows)


if __name__ == "__main__":
    main()
