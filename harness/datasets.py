"""Lays the public data sets out as `<subject>/<recording>`, in a cache outside version control."""

import csv
import os
import subprocess
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import joblib
from filelock import FileLock

REPOSITORY = Path(__file__).parents[1]
DATA = Path(os.environ.get("GAITWATCH_DATA", REPOSITORY.parent / "shared" / "data"))
CACHE = REPOSITORY / ".cache" / "data"
KTH_FPS = 25


class Pass(NamedTuple):
    """One labelled pass of a walker through a public video."""

    recording: Path
    person: str
    scenario: str
    number: int
    first_frame: int  # from 1, inclusive
    last_frame: int


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)


def kth_passes() -> list[Pass]:
    with (DATA / "kth" / "passes.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    return [Pass(DATA / "kth" / name, person, scenario, *map(int, rest)) for name, person, scenario, *rest in rows]


def kth() -> Path:
    """Each pass as its own clip, `<person>/<scenario>_<pass>.mp4`, cut without further loss."""

    def cut(passes: list[Pass], folder: Path) -> None:
        (folder / passes[0].person).mkdir(exist_ok=True)
        outputs: list[object] = []
        for each in passes:
            trim = f"trim=start_frame={each.first_frame - 1}:end_frame={each.last_frame},setpts=PTS-STARTPTS"
            outputs += ["-vf", trim, "-qp", 0, "-preset", "ultrafast"]
            outputs.append(folder / each.person / f"{each.scenario}_{each.number}.mp4")
        ffmpeg("-i", passes[0].recording, *outputs)

    def build(folder: Path) -> None:
        passes = kth_passes()
        groups = [[each for each in passes if each.recording == path] for path in {each.recording for each in passes}]
        joblib.Parallel(n_jobs=-1, prefer="threads")(joblib.delayed(cut)(group, folder) for group in groups)

    return cached("kth", build)


def unpacked(archive: str) -> Path:
    """The one folder inside `DATA/<archive>.tar.xz`."""

    def build(folder: Path) -> None:
        with tarfile.open(DATA / f"{archive}.tar.xz") as tar:
            tar.extractall(folder, filter="data")

    return next(cached(Path(archive).name, build).iterdir())


def cached(name: str, build: Callable[[Path], None]) -> Path:
    folder = CACHE / name
    unfinished = CACHE / f"{name}.part"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{name}.lock"):
        if not folder.exists():
            unfinished.mkdir(exist_ok=True)
            build(unfinished)
            unfinished.rename(folder)
    return folder
