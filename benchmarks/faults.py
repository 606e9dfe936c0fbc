"""Process, disk and network faults in a seeded random order, under load: python -m benchmarks.faults [--minutes 20]

A single service and a cluster's replica each take enrolments, deletions and identifies while one fault follows another.
It fails if an acknowledged write is lost, if a request fails in a way that no fault explains, or if /health is wrong.
Needs Linux with user namespaces, for a small disk of its own.
"""

import argparse
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks.injection import NO_ANSWER, Fault, Target, replica_faults, single_service_faults
from gaitwatch.synthetic.film import Walker
from harness.mask_clips import MASKS, mask_zip
from harness.service import KEY, wait_for

CLIENTS = 2  # for each service
SUBJECTS = 12  # about this many are kept enrolled
LASTING_S = (2.0, 9.0)  # on both sides of the 6 s after which a silent database is given up
CALM_S = (1.0, 3.0)
RECOVERY_S = 30.0
OK = "ok"


@dataclass(frozen=True)
class Answer:
    kind: str
    outcome: str  # OK, NO_ANSWER, or a problem's code
    began_s: float
    ended_s: float


@dataclass(frozen=True)
class Episode:
    fault: Fault
    began_s: float
    in_force_s: float
    lifted_s: float
    recovered_s: float


@dataclass
class Trial:
    """One service under load, with what it has answered and promised."""

    target: Target
    clips: list[Path]
    answers: list[Answer] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    enrolled: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.http = httpx.Client(base_url=self.target.address, headers={"X-API-Key": KEY}, timeout=60)

    def ask(self, kind: str, method: str, path: str, **request: Any) -> str:
        began_s = time.monotonic()
        try:
            answer = self.http.request(method, path, **request)
            outcome = OK if answer.is_success else answer.json()["code"]
        except httpx.TransportError:
            outcome = NO_ANSWER
        self.answers.append(Answer(kind, outcome, began_s, time.monotonic()))
        if outcome != OK:
            time.sleep(0.2)
        return outcome

    def health(self) -> str:
        return self.ask("health", "GET", "/health")

    def watch_health(self, stop: threading.Event) -> None:
        while not stop.wait(0.25):
            self.health()

    def work(self, name: str, rng: random.Random, stop: threading.Event) -> None:
        """A write that was not acknowledged may have happened or not, so nothing is expected of its subject."""
        own: list[str] = []
        numbers = count()
        while not stop.is_set():
            upload = {"params": MASKS | {"force": True}, "files": {"file": rng.choice(self.clips).read_bytes()}}
            if rng.random() < 0.4:
                self.ask("identify", "POST", "/api/v1/identify", **upload)
            elif len(own) > SUBJECTS / CLIENTS:
                subject = own.pop(rng.randrange(len(own)))
                self.enrolled.remove(subject)
                if self.ask("delete", "DELETE", f"/api/v1/admin/subjects/{subject}") == OK:
                    self.deleted.add(subject)
            else:
                subject = f"{name}-{next(numbers)}"
                if self.ask("enrol", "POST", f"/api/v1/admin/subjects/{subject}/clips", **upload) == OK:
                    self.enrolled.add(subject)
                    own.append(subject)

    def inject(self, fault: Fault, lasting_s: float) -> None:
        began_s = time.monotonic()
        with fault.inject():
            in_force_s = time.monotonic()
            time.sleep(lasting_s)
            lifted_s = time.monotonic()
        wait_for(lambda: self.health() == OK, RECOVERY_S)
        self.episodes.append(Episode(fault, began_s, in_force_s, lifted_s, time.monotonic()))

    def lost_writes(self) -> Iterator[str]:
        """The load may go on meanwhile, so only what was promised both before and after the listing counts."""
        enrolled, deleted = set(self.enrolled), set(self.deleted)
        listing = self.http.get("/api/v1/admin/subjects", params={"limit": 1000}).raise_for_status().json()
        found = {each["id"] for each in listing["items"] if each["walk_count"]}
        yield from (f"{subject} is lost" for subject in (enrolled & self.enrolled) - found)
        yield from (f"{subject} is back" for subject in deleted & found)

    def wrong_answers(self) -> Iterator[str]:
        for answer in self.answers:
            met = [
                each for each in self.episodes if each.began_s < answer.ended_s and answer.began_s < each.recovered_s
            ]
            if answer.outcome != OK and not any(answer.outcome in each.fault.explains for each in met):
                yield f"{answer.kind} gave {answer.outcome} during {[each.fault.name for each in met]}"
            for each in met:
                is_within = each.in_force_s < answer.began_s and answer.ended_s < each.lifted_s
                if (answer.kind, answer.outcome) == ("health", OK) and each.fault.stops_work and is_within:
                    yield f"/health said ok during {each.fault.name!r}"


def run(folder: Path, duration_s: float, seed: int) -> list[str]:
    """Returns what went wrong."""
    rng = random.Random(seed)
    clips = [mask_zip(folder / f"{number}.zip", Walker.numbered(number)) for number in range(4)]
    wrong: list[str] = []
    with ExitStack() as stack:
        trials, deck = [], []
        for set_up in (single_service_faults, replica_faults):
            target, faults = stack.enter_context(set_up(folder))
            trials.append(Trial(target, clips))
            deck += [(trials[-1], fault) for fault in faults]
        with ExitStack() as load:
            for trial in trials:
                _start_load(trial, rng, load)
            deadline_s = time.monotonic() + duration_s
            for trial, fault in _shuffled_for_ever(deck, rng):
                time.sleep(rng.uniform(*CALM_S))
                if time.monotonic() > deadline_s:
                    break
                trial.inject(fault, rng.uniform(*LASTING_S))
                wrong += trial.lost_writes()
                recovery_s = trial.episodes[-1].recovered_s - trial.episodes[-1].lifted_s
                print(f"{trial.target.name}: {fault.name}; healthy {recovery_s:.1f} s after its end", flush=True)
        for trial in trials:
            with trial.target.killed():  # only what is on disk counts
                pass
            wrong += [*trial.lost_writes(), *trial.wrong_answers()]
            tally = Counter(f"{answer.kind} {answer.outcome}" for answer in trial.answers)
            print(f"{trial.target.name}: {len(trial.episodes)} faults; {dict(sorted(tally.items()))}")
    return wrong


def _start_load(trial: Trial, rng: random.Random, stack: ExitStack) -> None:
    stop = threading.Event()
    jobs = [(f"client{number}", random.Random(rng.random()), stop) for number in range(CLIENTS)]
    threads = [threading.Thread(target=trial.work, args=job) for job in jobs]
    for thread in (*threads, threading.Thread(target=trial.watch_health, args=(stop,))):
        thread.start()
        stack.callback(thread.join)
    stack.callback(stop.set)


def _shuffled_for_ever(deck: list[tuple[Trial, Fault]], rng: random.Random) -> Iterator[tuple[Trial, Fault]]:
    """Every fault comes once before any comes again."""
    while True:
        yield from rng.sample(deck, len(deck))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        wrong = run(Path(scratch), 60 * options.minutes, options.seed)
    for text, times in Counter(wrong).items():
        print(f"WRONG, {times} times: {text}")
    print("Failed." if wrong else "No acknowledged write was lost, every error was explained, and /health was true.")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
