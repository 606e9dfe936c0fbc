"""Finds the recordings to search, and reads what identifies each one."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gaitwatch.errors import InputError
from gaitwatch.video.collection import folders_in, loose_in
from gaitwatch.video.container import clip_info

Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class FileInfo:
    """A recording's hash, and what its header says."""

    stamp: Stamp  # when it was hashed
    sha256: str
    duration_s: float | None
    recorded_at: str | None  # ISO 8601, which keeps the file's own time zone or the lack of one

    @property
    def size(self) -> int:
        return self.stamp[0]


def stamp_of(path: Path) -> Stamp:
    """Changes whenever the contents may have. Unlike the modification time, the change time cannot be set back."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_info(path: Path) -> FileInfo:
    if path.exists() and not path.is_file():
        raise InputError("not_a_video", "It is not a video file. A search reads no folders of images, and no pipes.")
    stamp = stamp_of(path)
    header = clip_info(path)
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return FileInfo(stamp, sha256, header.duration_s, header.recorded_at.isoformat() if header.recorded_at else None)


def find_files(paths: Iterable[Path], ignored: Iterable[Path] = ()) -> dict[Path, OSError | None]:
    """Each file once, in natural order, and each folder that could not be listed with its error."""
    seen = {path.resolve() for path in ignored}

    def below(path: Path) -> Iterator[tuple[Path, OSError | None]]:
        if (resolved := path.resolve()) in seen:
            return
        seen.add(resolved)
        try:
            if not path.is_dir():
                yield path, None
                return
            inner = [*loose_in(path), *folders_in(path)]
        except OSError as error:
            yield path, error
            return
        for each in inner:
            yield from below(each)

    return dict(found for path in paths for found in below(path))
