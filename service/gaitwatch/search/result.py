"""What a search found, and the same as plain values."""

from dataclasses import asdict, dataclass
from typing import Any

from gaitwatch.search.crowd import Hit
from gaitwatch.search.footage import FileTrack, SearchedFile
from gaitwatch.search.index import versions
from gaitwatch.search.people import People

NOTABLE_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class SearchResult:
    """Every walk of the footage, ranked against the reference."""

    reference: list[FileTrack]  # the reference clip's tracks, then the marked ones
    hits: list[Hit]  # best first
    files: list[SearchedFile]
    people: People | None  # None if there are too many tracks to group
    index_was_outdated: bool = False

    @property
    def leads(self) -> list[Hit]:
        """The hits that are not themselves part of the reference."""
        return [hit for hit in self.hits if not hit.in_reference]

    @property
    def notable(self) -> list[Hit]:
        return [hit for hit in self.leads if hit.stranger_chance <= NOTABLE_CHANCE]

    def expected_by_chance(self, stranger_chance: float = NOTABLE_CHANCE) -> float:
        """How many walks would do at least this well if the person were not in the footage."""
        return float(f"{stranger_chance * sum(not hit.in_reference for hit in self.hits):.3g}")

    def summary(self) -> list[str]:
        """In sentences."""
        faulty = sum(bool(file.analysis.problems) for file in self.files)
        lines = [
            f"Files: {len(self.files)}, of which {faulty} not fully analysed. Walks compared: {len(self.leads)}.",
            f"Walks with a stranger chance of {NOTABLE_CHANCE:.0%} or less: {len(self.notable)}. "
            f"Chance alone would give up to about {self.expected_by_chance():g}.",
        ]
        if self.people:
            people = self.people
            lines.append(f"People who walked past: about {people.count}, perhaps {people.fewest} to {people.most}.")
        return lines

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. It holds no signature or picture."""
        walks = len(self.leads)
        return {
            "hits": [_hit(hit, walks) for hit in self.hits],
            "walks": walks,
            "chance_hits": {
                "stranger_chance": NOTABLE_CHANCE,
                "expected": self.expected_by_chance(),
                "found": len(self.notable),
            },
            "reference": [track_fields(track) for track in self.reference],
            "people": _people(self.people) if self.people else None,
            "files": [_file(file) for file in self.files],
            "versions": versions(),
        }


def offset_text(time_s: float) -> str:
    """As players show it: 1:02:03.4."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def clock_text(file: SearchedFile, offset_s: float) -> str | None:
    time = file.clock_time(offset_s)
    return time.isoformat(" ", "seconds") if time else None


def track_fields(track: FileTrack) -> dict[str, Any]:
    times = {"start_s": round(track.start_s, 3), "end_s": round(track.end_s, 3)}
    return {"id": track.id, "file": str(track.file.path), "track": track.number, **times}


def _hit(hit: Hit, walks: int) -> dict[str, Any]:
    time = hit.track.file.clock_time(hit.walk.start_s)
    return track_fields(hit.track) | {
        "start_s": round(hit.walk.start_s, 3),
        "end_s": round(hit.walk.end_s, 3),
        "time": time.isoformat(timespec="milliseconds") if time else None,
        "score": hit.score,
        "stranger_chance": hit.stranger_chance,
        "expected_by_chance": float(f"{hit.stranger_chance * walks:.3g}"),
        "doubt": hit.doubt,
        "in_reference": hit.in_reference,
        "corrections": asdict(hit.walk.corrections),
        "boxes": [
            {"t": round(time_s, 3), **{side: round(px, 1) for side, px in box._asdict().items()}}
            for time_s, box in hit.walk.boxes
        ],
    }


def _people(people: People) -> dict[str, Any]:
    groups = [[track.id for track in group] for group in people.groups]
    return {"count": people.count, "fewest": people.fewest, "most": people.most, "groups": groups}


def _file(file: SearchedFile) -> dict[str, Any]:
    return {
        "file": str(file.path),
        **{name: getattr(file.info, name, None) for name in ("sha256", "duration_s", "recorded_at")},
        "walks": len(file.analysis.walks),
        "skipped": [asdict(each) for each in file.analysis.skipped],
        "problems": [asdict(each) for each in file.analysis.problems],
    }
