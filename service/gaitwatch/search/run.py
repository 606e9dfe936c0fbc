"""A search from start to end."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from threadpoolctl import threadpool_limits

from gaitwatch.errors import InputError
from gaitwatch.search.crowd import Crowd
from gaitwatch.search.files import find_files
from gaitwatch.search.footage import FootageReader, Progress, SearchedFile
from gaitwatch.search.index import open_index
from gaitwatch.search.parts import Analysis, Problem
from gaitwatch.search.people import People, group
from gaitwatch.search.reference import chosen_tracks, marked_tracks
from gaitwatch.search.result import SearchResult
from gaitwatch.search.workers import Workers


def search_footage(
    reference: str | Path,
    paths: str | Path | Iterable[str | Path],
    *,
    track: int | Sequence[int] = (),
    same: Sequence[str] = (),
    index: str | Path | None = None,
    index_key: str | Path | None = None,
    workers: int | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> SearchResult:
    """Ranks every walk in these files and folders against the person in the reference clip.

    `track` picks the person in the reference, and `same` adds hits to it by their ids. Only `index` is written.
    """
    index = Path(index) if index else None
    index_key = Path(index_key) if index_key else None
    roots = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    found = find_files(roots, ignored=filter(None, (index, index_key)))
    if not found:
        raise InputError("no_recordings", f"There are no video files in {', '.join(map(str, roots))}.")

    with open_index(index, index_key) as records, closing(Workers(workers)) as pool:
        reader = FootageReader(records, pool, progress)
        (clip,) = reader.read([Path(reference)])  # first, so that its faults are told before hours of work
        own = chosen_tracks(clip, [track] if isinstance(track, int) else track)
        files = reader.read([path for path, error in found.items() if not error])
        reader.forget_former_contents()
    files += [SearchedFile(path, None, Analysis(problems=[Problem.of(why)])) for path, why in found.items() if why]

    tracks = [each for file in files for each in file.tracks()]
    own = list({each.id: each for each in (*own, *marked_tracks(tracks, same))}.values())
    if not tracks:
        return SearchResult(own, [], files, People([], 0, 0), records.was_outdated)
    with threadpool_limits(1):  # on matrices this small, threads only wait for each other
        crowd = Crowd(tracks)
        return SearchResult(own, crowd.rank(own), files, group(crowd), records.was_outdated)
