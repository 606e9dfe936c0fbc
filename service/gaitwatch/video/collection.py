"""A folder of per-person folders, as enrolment and evaluation read it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from natsort import natsorted

from gaitwatch.inputs import RecordingKind
from gaitwatch.video.names import image_names

NOT_RECORDINGS = (".txt", ".csv", ".json", ".md", ".db", ".ini", ".xml", ".html", ".aae", ".xmp", ".thm", ".srt")
MIN_LOOSE_FRAMES = 10  # fewer pictures in a person's own folder are portraits


@dataclass(frozen=True)
class Recording:
    """One clip, folder of frames or energy image of a subject."""

    subject: str
    name: str  # the path below the subject's folder
    path: Path

    def matches(self, glob: str) -> bool:
        """With or without the file's extension."""
        return any(fnmatchcase(name, glob) for name in (self.name, self.name.removesuffix(self.path.suffix)))


def discover(folder: Path, kind: RecordingKind) -> list[Recording]:
    return [
        Recording(subject.name, path.relative_to(subject).as_posix(), path)
        for subject in folders_in(folder)
        for path in natsorted(recordings_in(subject, kind, MIN_LOOSE_FRAMES))
    ]


def recordings_among(paths: Iterable[Path], kind: RecordingKind) -> list[Path]:
    """A folder stands for the recordings in it. One that has none stays, for its reader to say what is wrong."""
    inside = {path: list(recordings_in(path, kind, MIN_LOOSE_FRAMES)) if path.is_dir() else [] for path in paths}
    return [each for path, found in inside.items() for each in found or [path]]


def folders_in(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.is_dir()]


def loose_in(folder: Path) -> list[Path]:
    """Files that may be clips, and are in no subfolder."""
    files = (path for path in _visible(folder) if path.is_file() and path.suffix.lower() not in NOT_RECORDINGS)
    return [path for path in files if not image_names([path.name])]


def recordings_in(folder: Path, kind: RecordingKind, min_frames: int = 1) -> Iterator[Path]:
    """Clips at any depth, and each folder that holds a recording's frames."""
    pictures = image_names(path.name for path in _visible(folder))
    if kind is RecordingKind.ENERGY:
        yield from (folder / name for name in pictures)
    else:
        if len(pictures) >= min_frames:
            yield folder
        yield from loose_in(folder)
    for inner in folders_in(folder):
        yield from recordings_in(inner, kind)


def _visible(folder: Path) -> list[Path]:
    return natsorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX", "@eaDir")))
