"""kill -9 during enrolment, deletion and refit: python -m benchmarks.crashes [ROUNDS]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.crashes import run

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(dict(run(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)))
