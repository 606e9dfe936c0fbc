"""Turns away the pickles in which OpenGait keeps its masks. Loading a pickle runs whatever code is in it."""

from pathlib import Path

from gaitwatch.errors import InputError

PICKLE_STARTS = tuple(bytes((0x80, protocol)) for protocol in range(2, 6))
CONVERSION = (
    "python -c \"import cv2,pathlib as P,pickle,sys; [(d:=P.Path('masks',p.parent.relative_to(sys.argv[1])))"
    ".mkdir(parents=True,exist_ok=True) or [cv2.imwrite(str(d/f'{i}.png'),m) for i,m in"
    " enumerate(pickle.loads(p.read_bytes()))] for p in P.Path(sys.argv[1]).rglob('*.pkl')]\" FOLDER"
)


def refuse_pickle(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(2) in PICKLE_STARTS:
            raise InputError(
                "not_a_video",
                "The file is a Python pickle, which gaitwatch never loads because it can run code. If you trust these"
                f" OpenGait files, convert their folder and read `masks` with the input silhouettes: {CONVERSION}",
            )
