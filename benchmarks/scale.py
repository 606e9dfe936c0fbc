"""Large galleries of rendered people, for cost alone: python -m benchmarks.scale"""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.svm import SVC

from benchmarks.accuracy import print_markdown
from benchmarks.figures import timed
from benchmarks.galleries import enrol_all, first_people, people
from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.inputs import Input
from gaitwatch.pipeline.observation import observe_recording
from gaitwatch.recognition.occasions import LabelledWalk, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.vote import MARGIN_COST
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.schema.fields import DEFAULT_FAR
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film
from harness.service import Service
from models.recipes import walks

SIZES = (100, 10_000)
UNSEEN_SHARD = 1000  # 500 people on whom the population model was not trained
ENROLLED_WALKS = 3
REQUESTS = 9


def seconds(job: Callable[..., object], *arguments: object) -> float:
    return timed(partial(job, *arguments), time.perf_counter)


def compare_with_full_vote() -> None:
    everyone = {f"{number:03d}": own for number, own in enumerate(people([UNSEEN_SHARD], walks.WALKS_PER_PERSON))}
    statistics = population_model().statistics
    gallery = {key: occasions([*map(LabelledWalk, own[:ENROLLED_WALKS])], statistics) for key, own in everyone.items()}
    probes = [(key, walk) for key, own in everyone.items() for walk in own[ENROLLED_WALKS:]]
    recogniser = Recogniser.fit(gallery)
    assert recogniser.vote
    svc = SVC(kernel="linear", C=MARGIN_COST).fit(*recogniser.vote.training_set(list(gallery)))

    def winner(walk: Signature) -> int:
        return int(recogniser.identify([recogniser.score(walk)], DEFAULT_FAR, top=1).candidates[0].subject)

    first, again = ([seconds(winner, walk) for _, walk in probes] for _ in range(2))
    points = np.array([recogniser.score(walk).point for _, walk in probes])
    full = [seconds(svc.predict, point[None]) for point in points[:100]]
    truth, ours = np.array([(int(key), winner(walk)) for key, walk in probes]).T
    theirs = svc.predict(points)
    print(f"500 subjects, {len(probes)} genuine probes: the winners agree on {np.mean(ours == theirs):.1%},")
    print(f"and on {np.mean((ours == theirs)[theirs == truth]):.1%} of those that the full vote gets right.")
    print(f"Right: shortlist {np.mean(ours == truth):.1%}, full vote {np.mean(theirs == truth):.1%} (rendered).")
    print(f"ms per probe: SVC.predict {1000 * np.mean(full):.1f}; ours {1000 * np.mean(first):.2f} while pairs are")
    print(f"trained on first meeting, then {1000 * np.mean(again):.2f}.\n")


def time_requests(folder: Path, gallery: list[list[Signature]], clips: list[Path]) -> list[object]:
    (walk,) = observe_recording(clips[0], Input.VIDEO, 0, keep_outlines=True).walks
    with closing(Database(Settings(data_dir=folder / "data"))) as database:
        enrol_all(database, gallery, walk)
    began = time.perf_counter()
    with Service(folder) as service:
        start_s = time.perf_counter() - began
        identify_s = median(seconds(service.identify, clip) for clip in clips)
        enrol_s = median(seconds(service.enrol, clip.stem, clip) for clip in clips)
        assert service.identify(clips[-1])["walks"][0]["subject"] == clips[-1].stem
        time.sleep(15)  # lets the refit run, which is when memory peaks
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        peak_mb = int(status.split("VmHWM:")[1].split()[0]) // 1024
    return [len(gallery), f"{identify_s:.3f}", f"{enrol_s:.3f}", f"{start_s:.1f}", peak_mb]


def main() -> None:
    use_one_core()
    compare_with_full_vote()
    gallery = first_people(max(SIZES), ENROLLED_WALKS)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        clips = [
            film(folder / f"new-{n}.mp4", [Crossing(Walker.numbered(n), PASS_S / 2)], PASS_S) for n in range(REQUESTS)
        ]
        rows = [time_requests(folder / str(size), gallery[:size], clips) for size in SIZES]
    print_markdown(["subjects", "identify, s", "enrol, s", "start, s", "peak memory, MB"], rows)


if __name__ == "__main__":
    main()
