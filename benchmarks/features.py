"""Every feature through every interface, in wall time, beside the least that its job needs."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import expect

import gaitwatch
from benchmarks import galleries
from benchmarks.accuracy import print_markdown
from benchmarks.backlog import backlog
from benchmarks.figures import Measurement, timed
from benchmarks.speed_uploads import decode_only
from gaitwatch.inputs import Input
from gaitwatch.pipeline.observation import observe_recording
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from harness import datasets
from harness.browser import Console, chromium
from harness.service import KEY, Service, run_cli, wait_for

RECORDING = datasets.DATA / "kth" / "person04_d1.mp4"  # not the one that the pipeline's speed was tuned on
NOISE = "noise=alls=5:allf=t"
CLIPS = {
    "160×120, 2 s": ["-t", 2],
    "1080p H.265, 15 s": [
        "-t",
        15,
        "-vf",
        f"scale=1440:1080,pad=1920:1080:240,{NOISE}",
        "-c:v",
        "libx265",
        "-b:v",
        "3M",
    ],
    "4K H.264, 5 s": ["-t", 5, "-vf", f"scale=2880:2160,pad=3840:2160:480,{NOISE}", "-b:v", "30M"],
}
LARGE_SUBJECTS, LARGE_EVENTS, LISTENERS = 10_000, 1_000_000, 50
LARGE_UNNAMED = 2000  # kept walks: ten times what one page shows


class Timing(NamedTuple):
    feature: str
    seconds: float
    least_s: float | None = None
    least_is: str = ""
    at_most: float | None = None  # times the least

    def row(self) -> list[str]:
        if not self.least_s:
            return Measurement(self.feature, self.seconds, "s").row()
        ratio = self.seconds / self.least_s
        return Measurement(self.feature, ratio, f"× {self.least_is}", f"{self.seconds:.2f} s", self.at_most).row()


def seconds(job: Callable[..., object], *arguments: object, rounds: int = 1) -> float:
    def checked() -> None:
        result = job(*arguments)
        assert getattr(result, "returncode", 0) in (0, 3, 4) and getattr(result, "is_success", True), result

    return median(timed(checked, time.perf_counter) for _ in range(rounds))


def encoded(name: str, *options: object, source: Path = RECORDING, before: tuple[object, ...] = ()) -> Path:
    def build(folder: Path) -> None:
        datasets.ffmpeg(*before, "-i", source, *options, folder / "clip.mp4")

    return datasets.cached(f"features-{''.join(filter(str.isalnum, name))}", build) / "clip.mp4"


def walk_clip() -> Path:
    return encoded("640×480, 5 s", "-t", 5, "-vf", f"scale=640:480,{NOISE}", "-b:v", "1M")


def clips(folder: Path) -> Iterator[Timing]:
    with Service(folder) as service:
        service.enrol("04", RECORDING)
        for name, options in CLIPS.items():
            clip = encoded(name, *options, "-preset", "veryfast", "-x265-params", "log-level=none")
            least_s = seconds(decode_only, clip, rounds=3)
            for interface, job in (
                ("HTTP", service.identify),
                ("CLI", lambda clip: service.cli("identify", clip)),
                ("library", gaitwatch.find_walks),
            ):
                yield Timing(f"{name}, {interface}", seconds(job, clip, rounds=3), least_s, "decoding")


def long(folder: Path) -> Iterator[Timing]:
    source = encoded("640×480, whole", "-vf", f"scale=640:480,{NOISE}", "-b:v", "1M", "-preset", "veryfast", "-bf", 0)
    for minutes in (1, 10, 30):
        clip = encoded(f"{minutes} min", "-t", 60 * minutes, "-c", "copy", source=source, before=("-stream_loop", -1))
        with Service(folder / str(minutes), upload_workers=1) as service:
            began_s = time.perf_counter()
            walks = len(service.identify(clip)["walks"])
            taken_s = time.perf_counter() - began_s
            peaks = (Path(f"/proc/{each.pid}/status").read_text().split("VmHWM:")[1] for each in service.processes())
            peak_mb = sum(int(text.split()[0]) for text in peaks) // 1024
        feature = f"640×480, {minutes} min, HTTP: {walks} walks, peak {peak_mb} MB"
        yield Timing(feature, taken_s, seconds(decode_only, clip), "decoding")


def small_site(folder: Path) -> Iterator[Timing]:
    python_s = seconds(subprocess.run, [sys.executable, "-c", "pass"], rounds=5)
    help_s = seconds(run_cli, "--help", rounds=5)
    yield Timing("`gaitwatch --help`", help_s, python_s, "starting Python")
    yield from site(folder, 1, 100)
    yield Timing("start-up, the median of five", median(start_s(folder) for _ in range(5)), help_s, "`--help`", 10)


def start_s(folder: Path) -> float:
    began_s = time.perf_counter()
    with Service(folder):
        return time.perf_counter() - began_s


def large_site(folder: Path) -> Iterator[Timing]:
    yield from site(folder, LARGE_SUBJECTS, LARGE_EVENTS, at_most=2)


def site(folder: Path, subjects: int, events: int, at_most: float | None = None) -> Iterator[Timing]:
    """`at_most` is the target for calibration, restore and key rotation, each in times its least."""
    clip, data, size = walk_clip(), folder / "data", f"{subjects:,} subjects, {events:,} events"
    walk = observe_recording(clip, Input.VIDEO, 0, keep_outlines=True).walks[0]
    with closing(Database(Settings(data_dir=data))) as database:
        keys = galleries.enrol_all(database, galleries.first_people(subjects, 3), walk)
        galleries.add_events(database, events, keys, walk)
        unnamed = galleries.add_unnamed(database, min(events, LARGE_UNNAMED), walk)
    copy_s = seconds(copy_to_disk, data / "gaitwatch.db", folder / "copy")
    print(f"{size}: {(data / 'gaitwatch.db').stat().st_size / 2**20:.0f} MB", file=sys.stderr)
    with closing(sqlite3.connect(data / "gaitwatch.db")) as connection:
        reading_s = seconds(lambda: sum(1 for _ in connection.execute("SELECT walk FROM events")))

    def timed(feature: str, job: Callable[[], object], *least: object, rounds: int = 1) -> Timing:
        return Timing(f"{size}: {feature}", seconds(job, rounds=rounds), *least)

    began_s = time.perf_counter()
    with Service(folder) as service:
        http, decoding = service.http, (seconds(decode_only, clip, rounds=3), "decoding")
        yield Timing(f"{size}: start-up", time.perf_counter() - began_s)
        yield timed("first identify", lambda: service.identify(clip), *decoding)
        yield (identify := timed("identify", lambda: service.identify(clip), *decoding, rounds=3))
        yield timed("verify", lambda: service.upload("/verify", clip, subject="rendered 0"), *decoding, rounds=3)
        yield timed("enrol", lambda: service.enrol("new", clip), *decoding)
        yield timed("the refit after it", lambda: wait_for(lambda: service.get("/status")["model"] == "current", 120))
        yield timed("calibration", lambda: http.get("/admin/calibration"), identify.seconds, "identify", at_most)
        wait_for(lambda: time.sleep(1) or "just changed" not in http.get("/admin/calibration").text, 300)
        pages = [
            "/admin/subjects?search=9999",
            "/events?order=newest",
            "/events?camera=camera 7&review=pending",
            "/events?decision=unknown&order=newest",
            "/events?decision=inconclusive",
            f"/events?since={time.strftime('%Y-%m-%d', time.gmtime(time.time() - 86400))}",
            f"/events?order=newest&until={time.strftime('%Y-%m-%d', time.gmtime(time.time() - 27 * 86400))}",
            "/events?subject=rendered 0",
            "/admin/audit?action=verify",
            "/admin/subjects/rendered 0/export",
            f"{service.address}/metrics",
        ]
        page_s, slowest = max((seconds(http.get, page, rounds=3), page) for page in pages)
        yield Timing(f"{size}: slowest of {len(pages)} lists and filters, `{slowest.split('/', 3)[-1]}`", page_s)
        yield timed("unnamed walks in groups", lambda: http.get("/admin/kept-walks"))
        yield timed("coverage", lambda: http.get("/admin/coverage"))
        yield timed("`subjects`", lambda: service.cli("subjects"))
        yield timed(
            "`events --csv`", lambda: service.cli("events", "--csv", folder / "a.csv"), reading_s, "reading the rows"
        )
        page_s, slowest = max(console_pages(service))
        yield Timing(f"{size}: slowest console page, {slowest}", page_s)
        yield timed("`backup`", lambda: service.cli("backup", folder / "backup"), copy_s, "copying the file")
        yield timed("dismiss 50", lambda: http.post("/admin/kept-walks/dismissal", json={"events": unnamed[:50]}))
        assignment = {"events": unnamed[-10:], "force": True}
        yield timed("assign 10", lambda: http.post("/admin/subjects/new/walks", json=assignment))
        yield timed("delete", lambda: http.delete("/admin/subjects/new"))
        began_s, waits_s = time.perf_counter(), [0.0]
        while service.get("/status")["erasure"] != "complete":
            waits_s.append(seconds(service.identify, clip))
        yield Timing(
            f"{size}: until the erasure is complete", time.perf_counter() - began_s, copy_s, "copying the file"
        )
        if len(waits_s) > 1:
            yield Timing(f"{size}: slowest identify meanwhile", max(waits_s), *decoding)
    yield timed("`rotate-key`", lambda: run_cli("rotate-key", data_dir=data), copy_s, "copying the file", at_most)
    restore = ("restore", folder / "backup", "--key-file", next(data.glob("*.retired-*")))
    yield timed(
        "`restore`", lambda: run_cli(*restore, data_dir=folder / "restored"), copy_s, "copying the file", at_most
    )


def copy_to_disk(source: Path, target: Path) -> None:
    with source.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy, 2**20)
        os.fsync(copy.fileno())
    target.unlink()


def console_pages(service: Service) -> list[tuple[float, str]]:
    with chromium() as browser:
        console = Console(browser, service.address)
        console.sign_in(KEY)

        def load(title: str) -> None:
            console.open(title)
            expect(console.page.locator(".loading")).to_have_count(0)

        load("Keys")
        return [(seconds(load, title), title) for title in ("Events", "Subjects", "Calibration", "Audit log", "Live")]


def listeners(folder: Path) -> Iterator[Timing]:
    with Service(folder) as service:
        service.enrol("04", RECORDING)
        heard = [service.listen() for _ in range(LISTENERS)]
        service.replay("door", walk_clip(), loop=True)

        def arrivals() -> list[list[float]]:
            return [[each["arrived"] for each in messages if each["type"] == "walk"] for messages in heard]

        wait_for(lambda: min(map(len, arrivals())) >= 3, 60)
        spread_s = median(max(times) - min(times) for times in zip(*arrivals(), strict=False))
        yield Timing(f"an event to {LISTENERS} listeners, first to last", spread_s)


def bulk(folder: Path) -> Iterator[Timing]:
    people = folder / "people"
    for recording in sorted((datasets.DATA / "kth").glob("*_d[13].mp4")):
        (people / recording.stem[:8]).mkdir(parents=True, exist_ok=True)
        shutil.copy(recording, people / recording.stem[:8])
    files = list(people.glob("*/*"))
    least_s = sum(seconds(gaitwatch.find_walks, file) for file in files) / (os.cpu_count() or 1)
    with Service(folder) as service:
        yield Timing(f"`enrol` of {len(files)} files", seconds(service.cli, "enrol", people), least_s, "the pipeline")
        yield Timing("the same again", seconds(service.cli, "enrol", people))


def evaluation(folder: Path) -> Iterator[Timing]:
    files = list(datasets.kth().glob("*/d1_*"))
    least_s = sum(seconds(gaitwatch.find_walks, file) for file in files) / (os.cpu_count() or 1)
    taken_s = seconds(run_cli, "evaluate", datasets.kth(), "--only", "d1_*", "--html", folder / "report.html")
    yield Timing(f"`evaluate` of {len(files)} clips, with the report", taken_s, least_s, "the pipeline")


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (clips, long, small_site, large_site, listeners, bulk, evaluation, backlog)
}


def print_timings(names: list[str]) -> None:
    def rows() -> Iterator[list[str]]:
        for name in names:
            with TemporaryDirectory() as folder:
                yield from (figure.row() for figure in PARTS[name](Path(folder)))

    use_one_core()
    print_markdown(["feature", "measured", "target", "detail"], rows())
