"""Tells frames from the other files in a folder or zip."""

from collections.abc import Iterable
from pathlib import PurePath

from natsort import natsorted, ns

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".tif", ".tiff")


def image_names(names: Iterable[str]) -> list[str]:
    """The pictures among file names, in natural order, without what macOS leaves beside them."""
    paths = (PurePath(name) for name in names)
    pictures = [path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")]
    return natsorted((path.as_posix() for path in pictures), alg=ns.IGNORECASE)
