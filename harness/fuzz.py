"""Sends a service mutated uploads, and the requests that schemathesis makes up."""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx

from gaitwatch.synthetic.film import Crossing, Walker, film
from harness.datasets import ffmpeg
from harness.mask_clips import FPS, mask_zip
from harness.service import KEY, Service

HANG_S = 30
ENCODINGS = {
    "h264.mp4": ["-movflags", "+faststart"],
    "h264.ts": [],
    "h264.flv": ["-c:v", "libx264"],
    "hevc.mov": ["-c:v", "libx265", "-x265-params", "log-level=none"],
    "vp9.webm": ["-deadline", "realtime"],
    "h264.mkv": [],
    "mjpeg.avi": ["-c:v", "mjpeg"],
}
EXTREMES = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\0\0\0\1", b"\xff\xff\xff\x7f")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def mutated(original: bytes, rng: random.Random) -> bytes:
    data = bytearray(original)
    for _ in range(rng.choice((1, 2, 5, 20))):
        # Containers keep their structure at both ends.
        at = int(len(data) * rng.choice((rng.random(), rng.random() * 0.03, 1 - rng.random() * 0.05))) % len(data)
        size = rng.randint(1, 200)
        match rng.randrange(6):
            case 0 | 1:
                data[at] ^= 1 << rng.randrange(8)
            case 2:
                data[at : at + 4] = rng.choice(EXTREMES)
            case 3:
                data[at : at + size] = rng.randbytes(size)
            case 4:
                data[at : at + size] = data[at : at + size] * rng.choice((0, 2))
            case 5 if rng.random() < 0.3:
                del data[at + 1 :]
        data = data or bytearray(1)
    return bytes(data)


def mutate_uploads(service: Service, folder: Path, count: int) -> Counter[int | str]:
    """Counts the answers by status, and the refusals by code."""
    clip = film(folder / "whole.mp4", [Crossing(Walker.numbered(4), 1.1)], 2.2, FPS)
    for name, options in ENCODINGS.items():
        ffmpeg("-i", clip, "-vf", "scale=256:144", *options, folder / name)
    masks = mask_zip(folder / "masks.zip", Walker.numbered(4))
    originals = [*(folder / name for name in ENCODINGS), masks, masks, masks]
    answers: Counter[int | str] = Counter()
    for seed in range(count):
        rng = random.Random(seed)
        original = originals[seed % len(originals)]
        route = rng.choice(("/identify", "/identify", "/verify?subject=one", "/admin/subjects/mutant/clips"))
        query = {"input": "silhouettes" if original == masks else "video", "fps": FPS}
        url = httpx.URL(route).copy_merge_params(query)
        file = mutated(original.read_bytes(), rng)
        answer = service.http.post(url, files={"file": file}, timeout=HANG_S)
        assert answer.status_code in (200, 201, 409, 422) and "crashed" not in answer.text, (
            seed,
            original,
            answer.text,
        )
        answers.update([answer.status_code, *([answer.json()["code"]] if answer.is_error else [])])
    return answers


def run_schemathesis(service: Service, folder: Path, examples: int) -> str:
    document = httpx.get(f"{service.address}/openapi.json").json()
    del document["paths"]["/api/v1/events/stream"]  # it never ends
    (folder / "openapi.json").write_text(json.dumps(document))
    hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzz_hooks.py"))}
    options = ["--url", service.address, "-H", f"X-API-Key: {KEY}", "-n", str(examples), "--checks", CHECKS]
    phases = ["--phases", "fuzzing" if examples < 10 else "coverage,fuzzing", "--seed", "1"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", *options, *phases]
    command += ["--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=folder, env=os.environ | hooks, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in service.log, done.stdout[-6000:] + done.stderr[-2000:]
    return done.stdout
