"""Rendered clips to try the service with, for the demo and the first steps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film

SUBJECTS = {"walker-1": 1, "walker-2": 2, "walker-3": 3}
STRANGER = 4


@dataclass(frozen=True)
class Samples:
    people: dict[str, Path]  # two walks of each subject
    probe: Path  # the first subject, on another day
    scene: Path  # the subjects and a stranger, one after the other

    @classmethod
    def render(cls, folder: Path) -> Self:
        first, *others = SUBJECTS.values()
        people = {
            name: _passes(folder / "people" / name / "walks.mp4", [each] * 2, 0) for name, each in SUBJECTS.items()
        }
        scene = _passes(folder / "yard.mp4", [first, STRANGER, *others], first_day=2)
        return cls(people, _passes(folder / "who.mp4", [first], first_day=9), scene)


def _passes(path: Path, numbers: list[int], first_day: int) -> Path:
    crossings = [
        Crossing(Walker.numbered(number).on_day(first_day + turn), (turn + 0.5) * PASS_S, 180 * turn)
        for turn, number in enumerate(numbers)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    return film(path, crossings, len(numbers) * PASS_S)
