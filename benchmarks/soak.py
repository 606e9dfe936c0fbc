"""Eight cameras and a fault every minute: python -m benchmarks.soak [MINUTES]"""

import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import datetime
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.accuracy import print_markdown
from harness import datasets
from harness.rtsp import MediaMTX, Publisher
from harness.service import Service, wait_for

CAMERAS = 8
LEAD_IN_S, LOOP_S = 2, 8
OUTAGE_S = 12.0
RECOVERY_S = 10.0


class Outage(NamedTuple):
    fault: str
    began_at: float
    returned_at: float  # when the server or the worker could be used again
    offline_after_s: float
    online_after_s: float


def looped_pass(person: str, folder: Path) -> Path:
    """One real pass, between stretches of its own empty scene."""
    padding = f"tpad=start_mode=clone:start_duration={LEAD_IN_S}:stop_mode=clone:stop_duration={LOOP_S}"
    encoding = ["-vf", padding, "-t", LOOP_S, "-preset", "veryfast", "-crf", 16, "-bf", 0, "-g", 25]
    datasets.ffmpeg("-i", datasets.kth() / person / "d1_3.mp4", *encoding, folder / f"{person}.mp4")
    return folder / f"{person}.mp4"


def footprint(service: Service) -> list[str]:
    processes = service.processes()
    memory = sum(each.memory_full_info().pss for each in processes) / 2**20
    threads, descriptors = sum(each.num_threads() for each in processes), sum(each.num_fds() for each in processes)
    return [f"{memory:.0f}", str(threads), str(descriptors)]


def cause(fault: str, service: Service, server: MediaMTX) -> Outage:
    def online() -> int:
        return sum(camera["state"] == "online" for camera in service.http.get("/cameras").json()["items"])

    worker = service.camera_workers()[0]
    actions: dict[str, tuple[Callable[[], None], Callable[[], None] | None]] = {
        "server killed": (server.kill, server.start),
        "server frozen": (
            lambda: server.process.send_signal(signal.SIGSTOP),
            lambda: server.process.send_signal(signal.SIGCONT),
        ),
        "worker killed": (worker.kill, None),
        "worker stopped": (worker.suspend, None),
    }
    (break_it, mend), began_at = actions[fault], time.time()
    break_it()
    wait_for(lambda: online() <= (0 if mend else CAMERAS - 1))
    offline_at = time.time()
    if mend:
        time.sleep(max(began_at + OUTAGE_S - offline_at, 0))
        mend()
    returned_at = time.time() if mend else offline_at
    wait_for(lambda: online() == CAMERAS)
    return Outage(fault, began_at, returned_at, offline_at - began_at, time.time() - returned_at)


def count_walks(
    events: Sequence[Any], publishers: dict[str, Publisher], outages: Sequence[Outage], span: tuple[float, float]
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for camera, publisher in publishers.items():
        own = [each for each in events if each["camera"] == camera]
        loops = Counter(
            int((datetime.fromisoformat(each["time"]).timestamp() - publisher.began_at) // LOOP_S) for each in own
        )
        counts["reported twice"] += sum(times > 1 for times in loops.values())
        counts["given another's name"] += sum(each["subject"] not in (camera, None) for each in own)
        for loop in range(int((span[1] - publisher.began_at) // LOOP_S)):
            begins_at = publisher.began_at + loop * LOOP_S + LEAD_IN_S
            ends_at = begins_at + LOOP_S - LEAD_IN_S
            if begins_at > span[0] and all(
                ends_at < each.began_at or begins_at > each.returned_at + RECOVERY_S for each in outages
            ):
                counts["due outside outages"] += 1
                counts["lost"] += not loops[loop]
    return counts


def main() -> None:
    minutes = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    people = [f"{number:02d}" for number in range(1, CAMERAS + 1)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        service, server = stack.enter_context(Service(folder)), stack.enter_context(MediaMTX(folder))
        publishers = {}
        for person in people:
            service.enrol(person, *(datasets.kth() / person / f"d1_{number}.mp4" for number in (1, 2)))
            publishers[person] = stack.enter_context(Publisher(looped_pass(person, folder), server.url(person)))
            service.add_camera(person, server.url(person))
        for person in people:
            service.await_state(person, "online")
        messages, began_at, outages, footprints = service.listen(), time.time(), [], []
        for minute, fault in zip(
            range(minutes), cycle(["server killed", "worker killed", "server frozen", "worker stopped"]), strict=False
        ):
            outages.append(cause(fault, service, server))
            time.sleep(max(began_at + 60 * (minute + 1) - time.time(), 0))
            footprints.append([minute + 1, *footprint(service)])
        counts = count_walks(
            [each for each in messages if each["type"] == "walk"], publishers, outages, (began_at, time.time() - 1)
        )
    print_markdown(["minute", "memory, MB", "threads", "descriptors"], footprints)
    by_fault = {outage.fault: [each for each in outages if each.fault == outage.fault] for outage in outages}
    print_markdown(
        ["fault", "offline after, worst s", "online again after, worst s"],
        (
            [fault, f"{max(e.offline_after_s for e in own):.1f}", f"{max(e.online_after_s for e in own):.1f}"]
            for fault, own in by_fault.items()
        ),
    )
    print("walks:", dict(counts))


if __name__ == "__main__":
    main()
