"""Kills a service during writes, and checks that it keeps all that it acknowledged."""

import random
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import httpx

from gaitwatch.inputs import Input
from gaitwatch.pipeline.observation import observe_recording
from gaitwatch.settings import Settings
from gaitwatch.site.gallery import INSTANT_REFIT_PEOPLE, REFIT_DELAY_S
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import NewWalk, SubjectStore
from gaitwatch.synthetic.film import Walker
from harness.mask_clips import FPS, MASKS, mask_zip
from harness.service import Service

WRITERS = 3


class Ledger:
    """What the service has promised. A write that was never answered may have happened, but only whole."""

    def __init__(self, clips: list[Path], present: set[str]) -> None:
        self.clips = clips
        self.present = present
        self.doubtful = set[str]()
        self.tally: Counter[str] = Counter()
        self._numbers = count()
        self._choosing = threading.Lock()

    def write_until_killed(self, service: Service, rng: random.Random) -> None:
        with suppress(httpx.TransportError):
            while True:
                with self._choosing:
                    # The gallery stays near the size at which refits move to the background, so both kinds run.
                    deleting = rng.random() < 0.5 + (len(self.present) - INSTANT_REFIT_PEOPLE - 2) / 10
                    subject = rng.choice(sorted(self.present)) if deleting else f"new {next(self._numbers)}"
                    self.present.discard(subject)
                    self.doubtful.add(subject)
                if deleting:
                    service.http.delete(f"/admin/subjects/{subject}").raise_for_status()
                else:
                    service.enrol(subject, *rng.sample(self.clips, 2), force=True, **MASKS)
                with self._choosing:
                    self.doubtful.remove(subject)
                    self.present |= set() if deleting else {subject}
                    self.tally.update(["acknowledged", "deletions" if deleting else "enrolments"])

    def check(self, service: Service) -> None:
        found = {each["id"]: each["walk_count"] for each in service.get("/admin/subjects", limit=1000)["items"]}
        assert found.keys() - self.doubtful == self.present, "an acknowledged write was lost"
        assert set(found.values()) == {2}, "half a subject"
        (walk,) = service.identify(self.clips[0], top=1000, **MASKS)["walks"]
        assert {each["subject"] for each in walk["candidates"]} == found.keys(), "the model and the database differ"
        self.tally["cut short"] += len(self.doubtful)
        self.present = set(found)
        self.doubtful = set()


def run(folder: Path, rounds: int) -> Counter[str]:
    rng = random.Random(0)
    clips = [mask_zip(folder / f"{number}.zip", Walker.numbered(number)) for number in range(4)]
    ledger = Ledger(clips, {f"first {number}" for number in range(INSTANT_REFIT_PEOPLE + 2)})
    walks = [NewWalk(observe_recording(clip, Input.SILHOUETTES, FPS, True).walks[0]) for clip in clips]
    with closing(Database(Settings(data_dir=folder / "data"))) as database:
        for subject in sorted(ledger.present):
            SubjectStore(database).add_walks(subject, False, rng.sample(walks, 2), "benchmark")
    for number in range(rounds + 1):
        with Service(folder) as service:
            ledger.check(service)
            if number == rounds:
                break
            jobs = [(service, random.Random(rng.random())) for _ in range(WRITERS)]
            writers = [threading.Thread(target=ledger.write_until_killed, args=job) for job in jobs]
            for writer in writers:
                writer.start()
            time.sleep(rng.uniform(0.2, 1.2) + REFIT_DELAY_S * (number % 3 == 0))
            ledger.tally["killed with a refit due"] += service.get("/status")["model"] == "refitting"
            service.process.kill()
            for writer in writers:
                writer.join()
            service.process.wait()
            assert not any((service.data_dir / "uploads").iterdir()), "an upload outlived the crash"
            assert '"status": 5' not in service.log, service.log
    return ledger.tally
