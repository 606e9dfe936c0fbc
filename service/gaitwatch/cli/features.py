"""`gaitwatch features`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gaitwatch.cli.options import ExitCode, Fps, InputKind
from gaitwatch.cli.output import plain, progress_bar
from gaitwatch.errors import InputError
from gaitwatch.inputs import Input, RecordingKind
from gaitwatch.runtime.files import owner_only


def features(
    paths: Annotated[list[Path], Argument(exists=True, help="Recordings, and folders of them.")],
    out: Annotated[Path, Option(dir_okay=False, help="The .npz file to write.")],
    kind: InputKind = Input.VIDEO,
    fps: Fps = None,
) -> None:
    """Write each walk's features as NumPy arrays. Needs no service."""
    import numpy as np

    from gaitwatch.evaluation.features import as_arrays, walk_features
    from gaitwatch.runtime.processes import use_one_core
    from gaitwatch.video.collection import recordings_among

    if out.suffix != ".npz" or not out.parent.is_dir():
        raise InputError("bad_output", "--out must name an .npz file in a folder that exists.")
    use_one_core()
    walks = []
    with progress_bar() as bar:
        for path in bar.track(recordings_among(paths, RecordingKind(kind)), description="Reading"):
            try:
                found = walk_features(path, kind, fps)
            except (InputError, OSError) as error:
                print(plain(f"{path}: {error}"), file=sys.stderr)
                continue
            if not found:
                print(plain(f"{path}: There is no usable walk. `gaitwatch inspect` says why."), file=sys.stderr)
            walks += [(str(path), walk) for walk in found]
    if not walks:
        raise typer.Exit(ExitCode.NO_WALK)
    arrays: dict[str, Any] = as_arrays(walks)
    with open(out, "wb", opener=owner_only) as file:
        np.savez_compressed(file, **arrays)
    print(f"walks: {len(walks)}")
