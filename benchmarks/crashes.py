"""kill -9 during enrolment, deletion and refit: python -m benchmarks.crashes [ROUNDS]"""

import random
import sys
import threading
import time
import zipfile
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import httpx
import numpy as np

from gaitwatch.inputs import Input
from gaitwatch.pipeline.drawing import foreground
from gaitwatch.pipeline.observation import observe_recording
from gaitwatch.settings import Settings
from gaitwatch.site.gallery import INSTANT_REFIT_PEOPLE, REFIT_DELAY_S
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import NewWalk, SubjectStore
from gaitwatch.synthetic.camera import Camera, Figure
from gaitwatch.synthetic.film import Walker
from gaitwatch.synthetic.outlines import outlines
from harness.service import Service

FPS = 15
WRITERS = 3
MASKS = {"input": "silhouettes", "fps": FPS}


def mask_zip(path: Path, walker: Walker, frames: int = 40) -> Path:
    times_s = (np.arange(frames) - frames // 2) / FPS
    figure = Figure.walking(walker.person, walker.outfit, times_s)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, each in enumerate(outlines(figure, Camera(centre_px=(200, 80)), times_s, np.random.default_rng(0))):
            archive.writestr(f"{number}.png", cv2.imencode(".png", foreground((400, 160), [each]))[1].tobytes())
    return path


class Ledger:
    """What the service has promised. A write that was never answered may have happened, but only whole."""

    def __init__(self, clips: list[Path], present: set[str]) -> None:
        self.clips, self.present, self.doubtful = clips, present, set[str]()
        self.tally: Counter[str] = Counter()
        self._numbers, self._choosing = count(), threading.Lock()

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
        self.present, self.doubtful = set(found), set()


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


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(dict(run(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 200)))
