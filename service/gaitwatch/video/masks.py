"""Reads mask videos, and zips or folders of masks or ordinary pictures."""

import zipfile
from collections.abc import Callable, Iterator
from io import BytesIO, FileIO
from pathlib import Path, PurePath

import numpy as np
import PIL.Image

from gaitwatch.arrays import Image, above
from gaitwatch.errors import InputError
from gaitwatch.inputs import DEFAULT_FPS
from gaitwatch.video import zips
from gaitwatch.video.clip import MAX_DURATION_S, clip_frames
from gaitwatch.video.corrections import NO_CORRECTIONS, Corrections
from gaitwatch.video.frame import Frame, check_size
from gaitwatch.video.names import image_names
from gaitwatch.video.presentation import Presentation
from gaitwatch.video.repeats import RepeatDetector

IMAGE_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF")
MAX_IMAGE_BYTES = 64 * 2**20
MAX_IMAGES = 100_000
MAX_LISTING_BYTES = 200 * MAX_IMAGES


def mask_frames(
    path: Path,
    fps: float = DEFAULT_FPS,
    *,
    corrections: Corrections = NO_CORRECTIONS,
    on_cut: Callable[[float], None] | None = None,
) -> Iterator[Frame]:
    """Frames whose luma is 255 on people and 0 elsewhere. `on_cut` is for a mask video, as in `clip_frames`."""
    if holds_images(path):
        return _image_sequence(path, fps, corrections, _mask_planes)
    frames = clip_frames(path, corrections=corrections, on_cut=on_cut)
    return (Frame(frame.time_s, (above(frame.luma),)) for frame in frames)


def image_frames(path: Path, fps: float = DEFAULT_FPS, *, corrections: Corrections = NO_CORRECTIONS) -> Iterator[Frame]:
    """A folder or zip of ordinary pictures, read as a video."""
    return _image_sequence(path, fps, corrections, _colour_planes)


def _image_sequence(
    path: Path,
    fps: float,
    corrections: Corrections,
    planes_of: Callable[[PIL.Image.Image, Presentation], tuple[Image, ...]],
) -> Iterator[Frame]:
    presentation = Presentation(corrections)
    repeats = RepeatDetector()
    for index, image in enumerate(_images(path, fps)):
        frame = Frame(index * corrections.speed / fps, planes_of(image, presentation))
        if not repeats.is_repeat(frame):
            yield frame


def _mask_planes(image: PIL.Image.Image, presentation: Presentation) -> tuple[Image, ...]:
    grey = np.asarray(image.convert("L"))
    mask = above(grey, int(grey.max()) // 2)  # masks come as 0/1 and as 0/255
    return (above(presentation.image(mask)),)


def _colour_planes(image: PIL.Image.Image, presentation: Presentation) -> tuple[Image, ...]:
    if len(image.convert("L").getcolors(2) or ()) == 2:
        raise InputError("masks_as_video", "The images are masks. Set the input to silhouettes.")
    upright = PIL.Image.fromarray(presentation.image(np.asarray(image.convert("RGB"))))
    luma, *chroma = upright.convert("YCbCr").split()
    return (np.asarray(luma), *(np.asarray(plane.reduce(2)) for plane in chroma))


def read_image(data: bytes, name: str) -> PIL.Image.Image:
    try:
        image = PIL.Image.open(BytesIO(data), formats=IMAGE_FORMATS)
        check_size(*image.size)
        image.load()
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        raise InputError("damaged_image", f"{name} is not a readable image. Export the frames again.") from None
    return image


class _ZipSource(FileIO):
    """zipfile loads the whole list of members in one read, however long it is."""

    is_listed = False

    def read(self, size: int | None = -1) -> bytes:
        if not self.is_listed and (size or 0) > MAX_LISTING_BYTES:
            raise InputError("too_long", f"The zip has more than {MAX_IMAGES:,} members. Cut the recording into parts.")
        return super().read(size)


def _images(path: Path, fps: float) -> Iterator[PIL.Image.Image]:
    if path.is_dir():
        for name in _checked(image_names(file.name for file in path.iterdir()), fps):
            yield read_image((path / name).read_bytes(), name)
        return
    try:
        with _ZipSource(path) as file, zipfile.ZipFile(file) as archive:
            file.is_listed = True
            for name in _checked(image_names(archive.namelist()), fps):
                member = archive.getinfo(name)
                if member.file_size > MAX_IMAGE_BYTES:
                    message = f"{name} is larger than {MAX_IMAGE_BYTES // 2**20} MiB. Export the frames again."
                    raise InputError("damaged_image", message)
                yield read_image(zips.unpack(archive, member), name)
    except zips.DAMAGE:
        raise InputError("damaged_zip", "The zip is damaged or encrypted. Pack the frames again.") from None


def _checked(names: list[str], fps: float) -> list[str]:
    if not names:
        raise InputError("no_images", "There are no images in it. Send one PNG for each frame.")
    if len({PurePath(name).parent for name in names}) > 1:
        raise InputError("several_recordings", "The images are in several folders. Send one recording per zip.")
    most = int(min(MAX_IMAGES, MAX_DURATION_S * fps))
    if len(names) > most:
        raise InputError("too_long", f"There are more than {most:,} frames. Cut the recording into parts.")
    return names


def holds_images(path: Path) -> bool:
    """Whether it is a folder or a zip."""
    if path.is_dir():
        return True
    with path.open("rb") as file:
        return file.read(2) == b"PK"
