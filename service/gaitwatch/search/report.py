"""A search as one self-contained HTML page."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image
from jinja2 import Environment, PackageLoader, StrictUndefined

from gaitwatch.arrays import Image
from gaitwatch.errors import InputError
from gaitwatch.gait.reasons import ADVICE, Reason
from gaitwatch.pipeline.preview import PHASES
from gaitwatch.runtime.files import owner_only
from gaitwatch.schema.fields import data_url
from gaitwatch.search.crowd import Hit
from gaitwatch.search.excerpts import stills
from gaitwatch.search.footage import FileTrack, SearchedFile
from gaitwatch.search.index import versions
from gaitwatch.search.parts import OVERLAP_S, PART_S, FoundWalk
from gaitwatch.search.result import NOTABLE_CHANCE, SearchResult, clock_text, offset_text

DEFAULT_TOP = 10
MAX_SHOWN_TRACKS = 60  # to choose from, or of a reference
MAX_SHOWN_GROUPS = 60
MAX_STILLS_OF_GROUP = 4
JPEG_QUALITY = 82


class Pictures(NamedTuple):
    """One walk's pictures as data URLs. The stills are None if its file can no longer be read."""

    scene: str | None
    person: str | None
    moving: str
    phases: str  # what print shows instead of the moving one


def write_report(result: SearchResult, path: str | Path, top: int = DEFAULT_TOP) -> None:
    """With the `top` best hits. The page shows people, so only its owner may read the file."""
    shown = result.leads[:top]
    ranks = {hit: rank for rank, hit in enumerate(shown, 1)}
    hits_by_file: dict[SearchedFile, list[Hit]] = {file: [] for file in result.files}
    for hit in result.hits:
        hits_by_file[hit.track.file].append(hit)
    skipped_s = _skipped_s(result.files)
    _write(path, "report.html", result=result, shown=shown, ranks=ranks, hits_by_file=hits_by_file, skipped_s=skipped_s)


def write_choices(tracks: Sequence[FileTrack], path: Path) -> None:
    """The people in a reference, to pick one from."""
    _write(path, "choices.html", tracks=tracks)


def _write(path: str | Path, template: str, **values: Any) -> None:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    environment.filters |= {"offset": offset_text, "legible": _legible, "percent": lambda share: f"{100 * share:.2g}%"}
    environment.globals |= {
        "clock_text": clock_text,
        "pictures_of": _pictures,
        "length_s": _length_s,
        "made_at": datetime.now().astimezone().isoformat(" ", "seconds"),
        "versions": versions(),
        "advice": ADVICE,
        "notable_chance": NOTABLE_CHANCE,
        "part_s": PART_S,
        "overlap_s": OVERLAP_S,
        "max_tracks": MAX_SHOWN_TRACKS,
        "max_groups": MAX_SHOWN_GROUPS,
        "max_stills": MAX_STILLS_OF_GROUP,
    }
    page = environment.get_template(template).render(values)
    with open(path, "w", encoding="utf-8", opener=owner_only) as file:
        file.write(page)


def _legible(text: object) -> str:
    """A file's name may hold control codes, marks that reverse the text, and bytes that are no Unicode."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def _length_s(file: SearchedFile) -> float:
    """As stated, or as far as anything was seen."""
    ends_s = [each.end_s for each in file.analysis.walks] + [each.end_s for each in file.analysis.skipped]
    return max((file.info.duration_s if file.info else None) or 0.0, *ends_s, 1.0)


def _skipped_s(files: Sequence[SearchedFile]) -> list[tuple[Reason, int]]:
    seconds: Counter[Reason] = Counter()
    for each in (each for file in files for each in file.analysis.skipped):
        seconds[each.reason] += max(round(each.end_s - each.start_s), 1)
    return seconds.most_common()


def _pictures(track: FileTrack, walk: FoundWalk) -> Pictures:
    try:
        found = stills(track.file.path, walk)
    except (InputError, OSError):
        found = None
    scene, person = map(_jpeg, found) if found else (None, None)
    _, *phases = np.hsplit(255 - np.asarray(PIL.Image.open(BytesIO(walk.preview))), 1 + PHASES)
    first, *rest = map(PIL.Image.fromarray, phases)
    gif = BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=1000 * walk.cycle_s / PHASES, loop=0)
    strip = cv2.imencode(".png", np.hstack(phases[: PHASES // 2 : 2]))[1]
    return Pictures(scene, person, data_url(gif.getvalue(), "gif"), data_url(strip.tobytes()))


def _jpeg(picture: Image) -> str:
    return data_url(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes(), "jpeg")
