"""The public protocols, as splits."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import scipy.io

from gaitwatch.evaluation.splits import Split, by_globs, every_k_of_n, leave_one_out, matching
from gaitwatch.inputs import RecordingKind
from gaitwatch.video.collection import Recording, discover
from harness import datasets

CASIA_C_UNENROLLABLE = ("013", "019")
CASIA_C_TOO_SHORT = (("003", "fs01"), ("012", "fq00"), ("024", "fq00"))


class Protocol(NamedTuple):
    """A public data set's splits."""

    recording_kind: RecordingKind
    splits: Callable[[], list[Split]]


def kth() -> list[Recording]:
    return discover(datasets.kth(), RecordingKind.VIDEO)


def casia_a() -> list[Recording]:
    return discover(datasets.unpacked("silhouettes/casia-a"), RecordingKind.SILHOUETTES)


def casia_b() -> list[Recording]:
    return discover(datasets.unpacked("silhouettes/casia-b-gei"), RecordingKind.ENERGY)


def casia_c() -> list[Recording]:
    found = discover(datasets.unpacked("silhouettes/casia-c"), RecordingKind.SILHOUETTES)
    return [
        each
        for each in found
        if each.subject not in CASIA_C_UNENROLLABLE and (each.subject, each.name) not in CASIA_C_TOO_SHORT
    ]


def usf() -> list[Recording]:
    """A sample is half a cycle, which is too short to be a walk; its mean is its energy image."""

    def build(folder: Path) -> None:
        for file in datasets.unpacked("silhouettes/usf").glob("*.mat"):
            tensors = scipy.io.loadmat(file)
            images = (255 * (1 - tensors["fea3D"].mean(axis=2))).round().astype("uint8").transpose(2, 0, 1)
            for number, (image, person) in enumerate(zip(images, tensors["gnd"].ravel(), strict=True)):
                (folder / str(person)).mkdir(exist_ok=True)
                cv2.imwrite(str(folder / str(person) / f"{file.stem}-{number}.png"), image)

    return discover(datasets.cached("usf-energy", build), RecordingKind.ENERGY)


def named(splits: list[Split], *conditions: str) -> list[Split]:
    return [Split(split.enrol, dict(zip(conditions, split.probes.values(), strict=True))) for split in splits]


def kth_same() -> list[Split]:
    scenarios = ("d1", "d2", "d3", "d4")
    return [named(by_globs(kth(), [f"{each}_[12]"], [f"{each}_[34]"]), each)[0] for each in scenarios]


def casia_a_views() -> list[Split]:
    views = {"side": "00_*", "oblique": "45_*", "frontal": "90_*"}
    return [split for view, glob in views.items() for split in named(every_k_of_n(matching(casia_a(), glob), 2), view)]


def casia_b_probes(**probes: list[str]) -> list[Split]:
    found = casia_b()
    groups = {name: [each for glob in globs for each in matching(found, glob)] for name, globs in probes.items()}
    return [Split(matching(found, "nm-0[1-4]/090"), groups)]


def casia_b_splits() -> list[Split]:
    normal = matching(casia_b(), "nm-*/090")
    return named(every_k_of_n(normal, 2), "2 of 6") + named(leave_one_out(normal), "5 of 6")


PROTOCOLS = {
    "kth-same": Protocol(RecordingKind.VIDEO, kth_same),
    "kth-cross": Protocol(
        RecordingKind.VIDEO, lambda: named(by_globs(kth(), ["d1_*"], ["d2_*", "d3_*", "d4_*"]), "d2", "d3", "d4")
    ),
    "casia-a": Protocol(RecordingKind.SILHOUETTES, casia_a_views),
    "casia-c": Protocol(
        RecordingKind.SILHOUETTES,
        lambda: named(
            by_globs(casia_c(), ["fn0[01]"], ["fn0[23]", "fq*", "fs*", "fb*"]), "normal", "fast", "slow", "bag"
        ),
    ),
    "casia-b": Protocol(
        RecordingKind.ENERGY, lambda: casia_b_probes(normal=["nm-0[56]/090"], bag=["bg-*/090"], coat=["cl-*/090"])
    ),
    "casia-b-splits": Protocol(RecordingKind.ENERGY, casia_b_splits),
    "casia-b-views": Protocol(
        RecordingKind.ENERGY,
        lambda: casia_b_probes(**{"18°": ["nm-0[56]/072", "nm-0[56]/108"], "36°": ["nm-0[56]/054", "nm-0[56]/126"]}),
    ),
    "usf": Protocol(RecordingKind.ENERGY, lambda: named(by_globs(usf(), ["Gal-*"], ["Prb*"]), "A–G")),
}
