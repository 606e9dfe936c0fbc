"""Turns files into their walks, from the index where it has them and on the workers where it does not."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from gaitwatch.search.files import FileInfo, read_info, stamp_of
from gaitwatch.search.index import Index
from gaitwatch.search.parts import Analysis, FoundWalk, Part, Problem, analyse, split
from gaitwatch.search.stitching import stitch
from gaitwatch.search.workers import Workers

FILE_RECORD = "file "
PART_RECORD = "part "
ID_DIGITS = 8

Progress = Callable[[str, float, float], None]  # a stage's name, how much of it is done, and its total


@dataclass(frozen=True, eq=False)
class SearchedFile:
    """One recording and all that it gave. `info` is None if it could not be opened."""

    path: Path
    info: FileInfo | None
    analysis: Analysis

    def clock_time(self, offset_s: float) -> datetime | None:
        if not self.info or not self.info.recorded_at:
            return None
        return datetime.fromisoformat(self.info.recorded_at) + timedelta(seconds=offset_s)

    def tracks(self) -> "list[FileTrack]":
        """Those that gave a walk."""
        tracks: dict[int, FileTrack] = {}
        for walk in self.analysis.walks:
            tracks.setdefault(walk.track, FileTrack(self, walk.track)).walks.append(walk)
        return list(tracks.values())


@dataclass(frozen=True, eq=False)
class FileTrack:
    """The walks of one person, followed through one stay in view."""

    file: SearchedFile
    number: int
    walks: list[FoundWalk] = field(default_factory=list)

    @property
    def id(self) -> str:
        """The same in every search of this file, wherever it lies."""
        assert self.file.info
        return f"{self.file.info.sha256[:ID_DIGITS]}-{self.number}"

    @property
    def start_s(self) -> float:
        return self.walks[0].start_s

    @property
    def end_s(self) -> float:
        return self.walks[-1].end_s

    @property
    def clearest_walk(self) -> FoundWalk:
        return max(self.walks, key=lambda walk: walk.quality * walk.signature.cycles)


@dataclass(frozen=True)
class FootageReader:
    """Records each file's hash and each finished part in the index as it goes."""

    index: Index
    workers: Workers
    progress: Progress

    def read(self, paths: Sequence[Path]) -> list[SearchedFile]:
        """A copy of an earlier file gives no walks, since they would count twice."""
        infos = self._infos(paths)
        originals = {info.sha256: (path, info) for path, info in reversed(infos.items()) if isinstance(info, FileInfo)}
        analyses = self._analyses(dict(reversed(originals.values())))
        files = []
        for path, info in infos.items():
            if isinstance(info, Problem):
                files.append(SearchedFile(path, None, Analysis(problems=[info])))
            else:
                copy = Problem("duplicate", f"It is a copy of {originals[info.sha256][0]}, which was searched.")
                files.append(SearchedFile(path, info, analyses.get(path, Analysis(problems=[copy]))))
        return files

    def forget_former_contents(self) -> None:
        """Drops the walks of files that have changed since."""
        infos = (self.index.get(name, FileInfo) for name in self.index.names(FILE_RECORD))
        current = {info.sha256 for info in infos if info}
        for name in self.index.names(PART_RECORD):
            if name.split()[1] not in current:
                self.index.delete(name)

    def _infos(self, paths: Sequence[Path]) -> dict[Path, FileInfo | Problem]:
        infos: dict[Path, FileInfo | Problem] = {path: info for path in paths if (info := self._known_info(path))}
        jobs = {path: partial(read_info, path) for path in paths if path not in infos}
        for done, (path, result) in enumerate(self.workers.run(jobs), 1):
            if isinstance(result, Exception):
                infos[path] = Problem.of(result)
                if self.index.get(_file_record(path), FileInfo) and not isinstance(result, OSError):
                    self.index.delete(_file_record(path))
            else:
                infos[path] = result
                self.index.put(_file_record(path), result)
            self.progress("Hashing", done, len(jobs))
        return {path: infos[path] for path in paths}

    def _known_info(self, path: Path) -> FileInfo | None:
        info = self.index.get(_file_record(path), FileInfo)
        try:
            return info if info and info.stamp == stamp_of(path) else None
        except OSError:
            return None

    def _analyses(self, infos: dict[Path, FileInfo]) -> dict[Path, Analysis]:
        parts = {path: split(info.duration_s) for path, info in infos.items()}
        records = {(path, part): _part_record(infos[path], part) for path in infos for part in parts[path]}
        found = {key: known for key, name in records.items() if (known := self.index.get(name, Analysis))}
        sizes = {(path, part): infos[path].size / len(parts[path]) for path, part in records}
        # The largest go first, so that no core is left with one at the end.
        missing = sorted((key for key in records if key not in found), key=lambda key: -sizes[key])
        total = sum(sizes[key] for key in missing)
        done = 0.0
        if missing:
            self.progress("Analysing", done, total)
        for key, result in self.workers.run({key: partial(analyse, *key) for key in missing}):
            if isinstance(result, Exception):  # it may pass, so the next search tries again
                found[key] = Analysis(problems=[Problem.of(result).within(key[1])])
            else:
                found[key] = result
                self.index.put(records[key], result)
            done += sizes[key]
            self.progress("Analysing", done, total)
        return {path: stitch([(part, found[path, part]) for part in own]) for path, own in parts.items()}


def _file_record(path: Path) -> str:
    """Hashed, since a path need not be valid Unicode."""
    return FILE_RECORD + hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _part_record(info: FileInfo, part: Part) -> str:
    return f"{PART_RECORD}{info.sha256} {part.start_s} {part.end_s}"
