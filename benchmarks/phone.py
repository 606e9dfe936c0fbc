"""KTH passes as a phone would film them, over HTTP: python -m benchmarks.phone [--scenarios d1 d2 d3 d4]

Passes 1 and 2 of a scenario are enrolled as they are, for two people in three. Passes 3 and 4 of everyone are then
identified twice: as they are, and through a crop that pans and shakes, cut to start with the walker in view.
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from gaitwatch.pipeline.recording import find_walks
from gaitwatch.video.clip import clip_frames
from gaitwatch.video.writer import video_writer
from harness import datasets
from harness.datasets import KTH_FPS
from harness.service import Service

SCENARIOS = ("d1", "d2", "d3", "d4")
# The crop's width and height in KTH's pixels, by pass. The narrow one keeps the walker in its middle for longer.
CROPS = {3: (80, 118), 4: (112, 118)}
ENLARGEMENT = 3
SHAKE_PX, SHAKE_DEG = 1.5, 0.7  # amplitudes
SHAKE_HZ = (0.6, 3.0)


def film_by_hand(source: Path, target: Path, seed: int) -> None:
    """A pass in which a fixed camera shows no walk is used whole, with a crop that only shakes."""
    frames = list(clip_frames(source))
    width, height = CROPS[int(source.stem[-1])]
    boxes = {each.time_s: each.box for walk in find_walks(source).walks for each in walk.silhouettes}
    middle_x, middle_y = np.array(frames[0].size) / 2
    aim = np.poly1d([middle_x])
    if boxes:
        frames = [frame for frame in frames if frame.time_s >= min(boxes)]
        aim = np.poly1d(np.polyfit(list(boxes), [box.centre_x for box in boxes.values()], 1))
    rng = np.random.default_rng(seed)
    rates_hz, phases = rng.uniform(*SHAKE_HZ, (3, 2)), rng.uniform(0, 2 * np.pi, (3, 2))
    size = (width * ENLARGEMENT, height * ENLARGEMENT)
    with video_writer(target, KTH_FPS) as write:
        for frame in frames:
            across, down, roll = np.sin(2 * np.pi * rates_hz * frame.time_s + phases).mean(axis=1)
            reach = middle_x - width / 2
            x = middle_x + reach * np.tanh((aim(frame.time_s) - middle_x) / max(reach, width / 2))
            centre = (x + SHAKE_PX * across, middle_y + SHAKE_PX * down)
            matrix = cv2.getRotationMatrix2D(centre, SHAKE_DEG * roll, ENLARGEMENT)
            matrix[:, 2] += np.array(size) / 2 - centre
            picture = cv2.warpAffine(frame.to_bgr(), matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
            write(picture, frame.time_s - frames[0].time_s)


def hand_held(scenario: str) -> Path:
    """Laid out like `datasets.kth()`."""
    return datasets.cached(f"hand-held-{scenario}", partial(_film_all, scenario))


def _film_all(scenario: str, folder: Path) -> None:
    for seed, source in enumerate(sorted(datasets.kth().glob(f"*/{scenario}_[34].mp4"))):
        (folder / source.parent.name).mkdir(exist_ok=True)
        film_by_hand(source, folder / source.parent.name / source.name, seed)


def measure(service: Service, scenario: str) -> dict[str, Counter[str]]:
    people = sorted(clip.parent.name for clip in datasets.kth().glob(f"*/{scenario}_1.mp4"))
    enrolled = [person for index, person in enumerate(people) if index % 3 != 2]
    for person in enrolled:
        service.enrol(person, *sorted(datasets.kth().glob(f"{person}/{scenario}_[12].mp4")))
    counts: dict[str, Counter[str]] = {}
    for way, folder in (("fixed", datasets.kth()), ("hand-held", hand_held(scenario))):
        count = counts[way] = Counter()
        for clip in sorted(folder.glob(f"*/{scenario}_[34].mp4")):
            person, walks = clip.parent.name, service.identify(clip)["walks"]
            count.update({"clips": 1, "with a walk": bool(walks), "with exactly one": len(walks) == 1})
            names = {walk["subject"] for walk in walks} - {None}
            if person in enrolled:
                first = bool(walks) and walks[0]["candidates"][0]["subject"] == person
                count.update({"of enrolled people": 1, "first candidate": first, "named": names == {person}})
            else:
                count.update({"of strangers": 1, "strangers named": bool(names)})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    totals: dict[str, Counter[str]] = {}
    for scenario in parser.parse_args().scenarios:
        with TemporaryDirectory() as folder, Service(Path(folder)) as service:
            for way, count in measure(service, scenario).items():
                print(scenario, way, {name: int(value) for name, value in count.items()}, flush=True)
                totals.setdefault(way, Counter()).update(count)
    for way, count in totals.items():
        print("all", way, dict(count))


if __name__ == "__main__":
    main()
