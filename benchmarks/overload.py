"""Twice as many busy 720p cameras as the machine can carry: python -m benchmarks.overload"""

import math
import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import timed
from benchmarks.speed_clips import enlarged
from harness.service import Service

CLIP_S = 22.2
WATCHED_S = 45


def main() -> None:
    clip = enlarged("720p")
    with TemporaryDirectory() as folder, Service(Path(folder)) as service:
        service.identify(clip)
        capacity = (os.cpu_count() or 1) * CLIP_S / timed(lambda: service.identify(clip), service.cpu_s)
        shutil.copy(clip, service.media / "clip.mp4")
        for number in range(math.ceil(2 * capacity)):
            service.add_camera(str(number), "clip.mp4", loop=True)
            time.sleep(0.2)
        lags_s, answers_s, offline, until = [], [], 0, time.monotonic() + WATCHED_S
        while time.monotonic() < until:
            answer = service.http.get("/cameras")
            cameras = answer.json()["items"]
            answers_s.append(answer.elapsed.total_seconds())
            lags_s += [camera["lag_s"] for camera in cameras]
            offline += sum(camera["state"] == "offline" for camera in cameras)
            time.sleep(0.5)
        totals = {
            name: sum(camera[name] for camera in cameras) for name in ("walks", "idle_frames_shed", "dropped_frames")
        }
        print(f"capacity {capacity:.1f} cameras, running {len(cameras)}: worst lag {max(lags_s):.2f} s,")
        print(f"slowest API answer {max(answers_s):.2f} s, offline readings {offline}, {totals}")


if __name__ == "__main__":
    main()
