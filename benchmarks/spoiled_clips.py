"""Is faulty footage put right, sound footage left alone, and only walking a walk? python -m benchmarks.spoiled_clips

Everything goes through a running service.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.accuracy import print_markdown
from gaitwatch import Client
from gaitwatch.inputs import Input
from gaitwatch.schema.walks import Identification
from gaitwatch.video.collection import Recording
from harness import protocols
from harness.datasets import DATA, ffmpeg
from harness.footage import kind_of
from harness.recorders import cut, without_timing
from harness.service import KEY, Service

H264 = ("-crf", 18, "-preset", "veryfast")
FAULTS: dict[str, tuple[str, Sequence[object]]] = {  # a file's name, and FFmpeg's options for it
    "none": ("a.mp4", H264),
    "squeezed to 1:1": ("a.mp4", ("-vf", "scale=240:240,setsar=1", *H264)),
    "half width": ("a.mp4", ("-vf", "scale=160:240,setsar=1", *H264)),
    "slowed 2×": ("a.mp4", ("-vf", "setpts=2*PTS", *H264)),
    "slowed 4×": ("a.mp4", ("-vf", "setpts=4*PTS", *H264)),
    "sped up 2×": ("a.mp4", ("-vf", "setpts=PTS/2", *H264)),
    "images at 50 fps": ("frames/%04d.png", ("-vf", "framerate=50")),
    "5 fps, repeated": ("a.mp4", ("-vf", "fps=5,fps=25", *H264)),
    "on its side": ("a.mp4", ("-vf", "transpose=1", *H264)),
    "upside down": ("a.mp4", ("-vf", "hflip,vflip", *H264)),
    "raw H.265, untimed": ("a.h265", ("-crf", 18, "-x265-params", "log-level=0:vui-timing-info=0")),
    "raw H.264, untimed": ("a.h264", ("-profile:v", "baseline", "-pix_fmt", "yuv420p", *H264)),
    "MKV cut by a fifth": ("cut.mkv", H264),
    "fragmented MP4 cut by a fifth": ("cut.mp4", ("-movflags", "frag_keyframe+empty_moov", "-g", 12, *H264)),
    "faststart MP4 cut by a fifth": ("cut.mp4", ("-movflags", "faststart", *H264)),
    "timestamps from 5000 s": ("a.mkv", ("-output_ts_offset", 5000, *H264)),
    "B-frames in AVI": ("a.avi", ("-c:v", "libx264", *H264)),
    "B-frames in ASF": ("a.asf", ("-c:v", "libx264", *H264)),
}
ENCODINGS = {
    "h264.mp4": ("-crf", 23, "-preset", "veryfast"),
    "h265.mp4": ("-c:v", "libx265", "-crf", 24, "-preset", "ultrafast", "-x265-params", "log-level=0"),
    "mjpeg.avi": ("-c:v", "mjpeg", "-q:v", 4),
}
OFFSETS_S = (0, 0.12, 0.32, 0.6)
FAULT_REASONS = ("wrong_aspect", "wrong_speed", "rotated")
PARTS = ("faults", "everyday", "not-walking", "sound")


def followed(client: Client, clip: Path) -> tuple[Identification, bool]:
    """The answer, after taking the advice if there is any; and whether there was."""
    answer = client.identify(clip)
    advised = [each.options for each in answer.skipped if each.options]
    advised += [each.options for each in answer.notices if each.code == "wrong_aspect"]
    options: Any = advised[0] if advised else {}
    return (client.identify(clip, **options), True) if options else (answer, False)


def spoiled(recording: Recording, fault: str, folder: Path) -> Path:
    name, options = FAULTS[fault]
    target = folder / name
    target.parent.mkdir(exist_ok=True)
    ffmpeg("-i", recording.path, *options, target)
    if target.stem == "cut":
        cut(target)
    if target.suffix == ".h264":
        target.write_bytes(without_timing(target.read_bytes()))
    return target if target.parent == folder else target.parent


def fault_rows(client: Client, scenario: str, faults: Sequence[str], every: int) -> Iterator[list[object]]:
    """Passes 1 and 2 are enrolled, and passes 3 and 4 are spoiled."""
    for recording in protocols.kth():
        if recording.matches(f"{scenario}_[12]"):
            client.enrol(recording.subject, recording.path, force=True)
    probes = [each for each in protocols.kth() if each.matches(f"{scenario}_[34]")][::every]
    for fault in faults:
        counts: Counter[str] = Counter()
        reasons: Counter[str] = Counter()
        for probe in probes:
            with TemporaryDirectory() as folder:
                answer, was_advised = followed(client, spoiled(probe, fault, Path(folder)))
            names = {walk.subject for walk in answer.walks} - {None}
            counts["advised" if was_advised else "at once"] += names == {probe.subject}
            counts["wrong"] += bool(names - {probe.subject})
            if not names:
                reasons["unknown" if answer.walks else answer.skipped[0].reason] += 1
        rest = ", ".join(f"{count} `{reason}`" for reason, count in reasons.items())
        yield [fault, len(probes), counts["at once"], counts["advised"], counts["wrong"], rest]


def everyday_rows(client: Client) -> Iterator[list[object]]:
    for clip in sorted((DATA / "everyday").iterdir()):
        answer, was_advised = followed(client, clip)
        corrections = [notice.options for notice in answer.notices if notice.code == "corrected"]
        yield [clip.name, len(answer.walks), was_advised, corrections, _reasons([answer])]


def not_walking_rows(client: Client) -> Iterator[list[object]]:
    for clip in sorted((DATA / "not-walking").iterdir()):
        answers = []
        for (name, options), offset_s in product(ENCODINGS.items(), OFFSETS_S):
            with TemporaryDirectory() as folder:
                ffmpeg("-ss", offset_s, "-i", clip, "-vf", "scale=-2:'min(ih,240)'", *options, Path(folder, name))
                answers.append(followed(client, Path(folder, name))[0])
        yield [clip.stem, len(answers), sum(len(answer.walks) for answer in answers), _reasons(answers)]


def sound_rows(client: Client) -> Iterator[list[object]]:
    sets = {"KTH": protocols.kth(), "CASIA-A": protocols.casia_a(), "CASIA-C": protocols.casia_c()}
    clips = {name: [(each.path, kind_of(each)) for each in recordings] for name, recordings in sets.items()}
    clips["scenes"] = [(path, Input.VIDEO) for path in sorted((DATA / "scenes").glob("*.mp4"))]
    for name, each in clips.items():
        answers = [client.identify(path, kind=kind) for path, kind in each]
        one_walk = sum(len(answer.walks) == 1 for answer in answers)
        with_notice = sum(bool(answer.notices) for answer in answers)
        refused = sum(any(each.reason in FAULT_REASONS for each in answer.skipped) for answer in answers)
        yield [name, len(answers), one_walk, with_notice, refused]


def _reasons(answers: Sequence[Identification]) -> str:
    counts = Counter(each.reason for answer in answers for each in answer.skipped)
    return ", ".join(f"{count} `{reason}`" for reason, count in counts.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--scenario", default="d1", choices=("d1", "d2", "d3", "d4"), help="KTH's, for the faults")
    parser.add_argument("--fault", action="append", choices=FAULTS)
    parser.add_argument("--every", type=int, default=1, help="spoil only every so many passes")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Service(Path(folder)) as service, Client(service.address, KEY) as client:
        tables = {
            "faults": (
                ["fault", "passes", "named at once", "with the advised option", "named wrongly", "the rest"],
                fault_rows(client, options.scenario, options.fault or list(FAULTS), options.every),
            ),
            "everyday": (["clip", "walks", "after advice", "corrected", "skipped"], everyday_rows(client)),
            "not-walking": (["clip", "copies", "walks", "skipped"], not_walking_rows(client)),
            "sound": (["set", "clips", "with one walk", "corrected or warned of", "refused"], sound_rows(client)),
        }
        for part in options.part or PARTS:
            print_markdown(*tables[part])


if __name__ == "__main__":
    main()
