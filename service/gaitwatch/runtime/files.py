"""Files that others must not read."""

import os
from pathlib import Path

OPEN_FILES = Path("/proc") / str(os.getpid()) / "fd"  # on Linux, how a worker opens a file that has no name


def owner_only(name: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(name, flags, 0o600)
