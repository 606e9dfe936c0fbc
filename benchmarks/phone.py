"""KTH passes as a phone would film them, over HTTP: python -m benchmarks.phone [--scenarios d1 d2 d3 d4]

Passes 1 and 2 of a scenario are enrolled as they are, for two people in three. Passes 3 and 4 of everyone are then
identified twice: as they are, and through a crop that pans and shakes, cut to start with the walker in view.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import datasets
from harness.phone import hand_held
from harness.service import Service

SCENARIOS = ("d1", "d2", "d3", "d4")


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
