"""How well and how cheaply does a search find someone? python -m benchmarks.search [kth] [pets] [hours]"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import av
import psutil

from benchmarks.accuracy import print_markdown
from gaitwatch import search_footage
from harness import datasets, scenes

# The annotators gave a new number to whoever came back into view. Model-labelled, from a contact sheet.
PETS_RETURNS = {19: 1, 13: 2, 11: 3, 12: 4, 9: 5, 10: 6, 14: 8, 15: 8, 18: 8}

EMPTY_S = 20
VISIT_S = 10
EMPTIES_PER_VISIT = 14  # a visit every 290 s, so that some fall on the seams between parts
H264 = "-c:v libx264 -preset veryfast -sc_threshold 0 -b:v 4M"
FORMATS = {  # visits, and the encoder's options
    "camera-1.mp4": (13, f"{H264} -g 50 -bf 0"),
    "camera-2.mkv": (12, "-c:v libx265 -preset ultrafast -x265-params keyint=50:scenecut=0:log-level=0 -b:v 2M"),
    "camera-3.ts": (9, f"{H264} -g 250"),
    "camera-4.h264": (4, f"{H264} -g 25 -bf 0"),
}
KILLED = "camera-3.ts"
KILLED_AT_BYTES = 40_000  # of its index: a few walks
WALKER = datasets.DATA / "kth" / "person01_d1.mp4"
EMPTY_FRAME = 110  # between its first two passes


def kth(folder: Path) -> None:
    """Each d1 pass as the reference, against another scenario's whole recordings."""
    rows = []
    for scenario in ("d2", "d3", "d4"):
        footage = {path.name[6:8]: path for path in sorted((datasets.DATA / "kth").glob(f"*_{scenario}.mp4"))}
        ranks, first_passes, chances = [], [], []
        for reference in sorted(datasets.kth().glob("*/d1_*.mp4")):
            if own := footage.get(reference.parent.name):
                result = search_footage(reference, footage.values(), **_index(folder))
                ranks.append(list(dict.fromkeys(hit.track.file.path for hit in result.hits)).index(own) + 1)
                first_passes += ranks[-1:] if reference.stem == "d1_1" else []
                chances += [hit.stranger_chance for hit in result.hits if hit.track.file.path != own]
        shares = [_percent(rank <= most for rank in some) for some in (ranks, first_passes) for most in (1, 3)]
        strangers = [_percent(chance <= most for chance in chances) for most in (0.01, 0.1)]
        people = result.people
        rows.append([scenario, len(ranks), *shares, *strangers, len(footage), people.count, people.fewest, people.most])
    found = ["first", "in three", "first, pass 1", "in three, pass 1", "strangers at 1%", "at 10%"]
    print_markdown(["footage", "references", *found, "people", "counted", "fewest", "most"], rows)


def pets(folder: Path) -> None:
    """Each person's first track as the reference. The first hit on another track should be theirs."""
    truth = scenes.pets_truth(with_ignored=True)

    def number_of(walk) -> int:
        nearest = (
            max((box.iou(true), number) for number, true in truth[round(time_s * scenes.PETS_FPS)].items())
            for time_s, box in walk.boxes
        )
        return Counter(number for _, number in nearest).most_common(1)[0][0]

    tracks = {walk["track"] for walk in scenes.inspect(scenes.PETS)["walks"]}
    results = [search_footage(scenes.PETS, scenes.PETS, track=track, **_index(folder)) for track in sorted(tracks)]
    rows = []
    for labels, returns in (("as annotated", {}), ("with returns joined", PETS_RETURNS)):
        firsts, every, chances = {}, [], []
        for result in sorted(results, key=lambda result: result.reference[0].start_s):
            own, *others = (
                returns.get(number, number)
                for number in map(number_of, [result.reference[0].walks[0], *(hit.walk for hit in result.leads)])
            )
            chances += [hit.stranger_chance for hit, other in zip(result.leads, others, strict=True) if other != own]
            if own in others:
                every.append(others[0] == own)
                firsts.setdefault(own, every[-1])
        found = [f"{sum(each)} of {len(each)}" for each in (firsts.values(), every)]
        rows.append([labels, *found, *(_percent(chance <= most for chance in chances) for most in (0.01, 0.1))])
    print_markdown(["labels", "first tracks", "all tracks", "strangers at 1%", "at 10%"], rows)
    print(*results[0].summary()[2:], f"Walks: {len(results[0].hits)}. Tracks: {len(tracks)}.\n")


def hours(folder: Path) -> None:
    """Three hours of 1080p, repeated by stream copy from 30 s of each format, on which decoding is timed."""
    pieces = datasets.cached("search-pieces", _encode_pieces)
    (footage := folder / "footage").mkdir()
    decode_s = {}
    for name, (visits, _) in FORMATS.items():
        empty, visit = (pieces / f"{piece}-{name}" for piece in ("empty", "visit"))
        _join(([empty] * EMPTIES_PER_VISIT + [visit]) * visits, footage / name)
        decode_s[name] = visits * (EMPTIES_PER_VISIT * _decode_s(empty) + _decode_s(visit))
    reference = datasets.kth() / "01" / "d1_3.mp4"
    command = [sys.executable, "-m", "gaitwatch", "search", reference, "--json", "--index-key", folder / "key"]

    found = {}

    def row(case: str, names: list[str], index: str) -> list[object]:
        files = [footage / name for name in names]
        found[case], cpu_s, wall_s, peaks = _measured([*command, *files, "--index", folder / index])
        walks = f"{len(found[case])} in {sum(FORMATS[name][0] for name in names)}"
        cost = cpu_s / sum(decode_s[name] for name in names)
        return [case, walks, f"{cpu_s:.1f}", f"{cost:.3f}", f"{wall_s:.1f}", *peaks]

    def rows() -> Iterator[list[object]]:
        yield row("all", list(FORMATS), "whole")
        yield row("all, again", list(FORMATS), "whole")
        yield row("one file, again", [KILLED], "whole")
        index = folder / "killed"
        with subprocess.Popen([*command, footage / KILLED, "--index", index], stdout=subprocess.DEVNULL) as search:
            while search.poll() is None and not (index.exists() and index.stat().st_size > KILLED_AT_BYTES):
                time.sleep(0.1)
            search.kill()
        yield row("one file, killed and resumed", [KILLED], "killed")

    print(f"Decoding would take {sum(decode_s.values()):.0f} s.\n")
    memory = ["MB, first half", "MB, second half", "processes running"]
    print_markdown(["search", "walks in visits", "CPU s", "× decode", "wall s", *memory], rows())
    print("Same hits after the kill:", found["one file, again"] == found["one file, killed and resumed"])


def _encode_pieces(folder: Path) -> None:
    """A real walker, enlarged, with sensor noise. A visit is one pass, and then the empty scene."""
    still = f"trim=start_frame={EMPTY_FRAME}:end_frame={EMPTY_FRAME + 1},setpts=0,loop=-1:1"
    visit = f"trim=end_frame={EMPTY_FRAME},tpad=stop=-1:stop_mode=clone"
    finish = "setpts=N/25/TB,scale=1440:1080,pad=1920:1080:-1:-1:gray,setsar=1,noise=alls=5:allf=t"
    for name, (_, options) in FORMATS.items():
        for piece, filters, length_s in (("empty", still, EMPTY_S), ("visit", visit, VISIT_S)):
            output = ["-t", length_s, "-r", 25, *options.split(), folder / f"{piece}-{name}"]
            datasets.ffmpeg("-i", WALKER, "-vf", f"{filters},{finish}", *output)


def _join(pieces: list[Path], target: Path) -> None:
    if target.suffix == ".h264":
        with target.open("wb") as file:
            file.writelines(piece.read_bytes() for piece in pieces)
        return
    listing = target.with_suffix(".txt")
    listing.write_text("".join(f"file '{piece}'\n" for piece in pieces))
    datasets.ffmpeg("-f", "concat", "-safe", 0, "-i", listing, "-c", "copy", target)


def _decode_s(path: Path) -> float:
    started_s = time.process_time()
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.process_time() - started_s


def _measured(command: list[object]) -> tuple[object, float, float, list[int]]:
    """Its hits, CPU and wall time; each half's peak memory of a process; and how many usually worked at once."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    started_s = time.monotonic()
    sizes, running = [], []
    with TemporaryDirectory() as folder, (output := Path(folder) / "output").open("w") as file:
        process = psutil.Popen(command, stdout=file)
        while process.poll() is None:
            try:
                family = [process, *process.children()]
                sizes.append(max(each.memory_info().rss for each in family) // 10**6)
                running.append(sum(each.status() == psutil.STATUS_RUNNING for each in family))
            except psutil.NoSuchProcess:
                pass
            time.sleep(0.1)
        hits = json.loads(output.read_text())["hits"]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    half = len(sizes) // 2
    return hits, cpu_s, time.monotonic() - started_s, [max(sizes[:half]), max(sizes[half:]), sorted(running)[half]]


def _index(folder: Path) -> dict[str, Path]:
    return {"index": folder / "index", "index_key": folder / "key"}


def _percent(flags) -> str:
    return f"{100 * fmean(flags):.3g}%"


def main() -> None:
    cases = {case.__name__: case for case in (kth, pets, hours)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="|".join(cases), default=list(cases))
    for name in parser.parse_args().cases:
        with TemporaryDirectory() as folder:
            cases[name](Path(folder))


if __name__ == "__main__":
    main()
