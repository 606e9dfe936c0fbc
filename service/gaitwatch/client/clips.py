"""Recordings as files to upload."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, cast
from zipfile import ZipFile, ZipInfo

from gaitwatch.video.names import image_names


@contextmanager
def opened(recording: Path) -> Iterator[IO[bytes]]:
    """A folder of images becomes a zip, whose bytes depend on the images alone."""
    if not recording.is_dir():
        with recording.open("rb") as file:
            yield file
        return
    with TemporaryFile() as packed:
        with ZipFile(packed, "w") as archive:
            for name in image_names(file.name for file in recording.iterdir()):
                archive.writestr(ZipInfo(name), (recording / name).read_bytes())
        packed.seek(0)
        yield packed


def sha256(recording: Path) -> str:
    """What the service gives as `source_sha256` for the recording's walks."""
    with opened(recording) as file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()
