"""Decides which walks show the person who is searched for."""

from collections.abc import Sequence

from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import ADVICE, Reason
from gaitwatch.gait.walk import main_cause
from gaitwatch.pipeline.observation import Observed
from gaitwatch.search.footage import FileTrack, SearchedFile
from gaitwatch.site.clips import Clip


class SeveralPeopleError(InputError):
    """The reference does not show one person alone. `tracks` are those to choose from."""

    def __init__(self, file: SearchedFile) -> None:
        self.tracks = file.tracks()
        numbers = [track.number for track in self.tracks]
        message = f"{file.path} seems to show several people. Pick the person with --track, from {numbers}."
        super().__init__("several_people", message, {"tracks": numbers})


def chosen_tracks(file: SearchedFile, numbers: Sequence[int]) -> list[FileTrack]:
    """These tracks, or all of them if enrolment would take them for one person's."""
    tracks = {track.number: track for track in file.tracks()}
    if not tracks:
        raise _no_walk(file)
    for number in numbers:
        if number not in tracks:
            raise InputError("no_such_track", f"{file.path}: track {number} has no walk. These do: {list(tracks)}.")
    if not numbers:
        try:
            Clip(str(file.path), Observed(list(file.analysis.walks), file.analysis.skipped)).own_walks(
                None, force=False
            )
        except InputError:
            raise SeveralPeopleError(file) from None
    return [tracks[number] for number in dict.fromkeys(numbers or tracks)]


def marked_tracks(tracks: Sequence[FileTrack], ids: Sequence[str]) -> list[FileTrack]:
    by_id = {track.id: track for track in tracks}
    for each in ids:
        if each not in by_id:
            raise InputError("no_such_hit", f"No hit here has the id {each!r}. Copy it from the `id` column.")
    return [by_id[each] for each in ids]


def _no_walk(file: SearchedFile) -> InputError:
    if problems := file.analysis.problems:
        return InputError(problems[0].code, f"{file.path}: {problems[0].message}")
    reason = main_cause(file.analysis.skipped).reason if file.analysis.skipped else Reason.NOBODY
    return InputError("no_walk", f"{file.path} has no usable walk. {ADVICE[reason]}", {"reason": reason})
