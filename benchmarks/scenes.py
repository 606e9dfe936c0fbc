"""Masks and tracks on public scenes, through `gaitwatch inspect`: python -m benchmarks.scenes"""

from collections import Counter

from harness.datasets import DATA
from harness.scenes import FIRST_SCORED, inspect, mask_f1, pets_purity, pets_tracking

SMALL_PX = 45


def main() -> None:
    for scene in FIRST_SCORED:
        print(f"{scene}: mask F1 {mask_f1(scene):.3f}, and {mask_f1(scene, SMALL_PX):.3f} at {SMALL_PX} px")
    print(f"PETS 2009: {pets_purity()}", *(f"{name} {value:.3f}" for name, value in pets_tracking().items()))
    for clip in sorted((DATA / "not-walking").iterdir()):
        found = inspect(clip)
        print(f"{clip.name}: {len(found['walks'])} walks; {dict(Counter(each['reason'] for each in found['skipped']))}")


if __name__ == "__main__":
    main()
