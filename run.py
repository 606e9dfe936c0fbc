#!/usr/bin/env python3
"""Sets a checkout up and runs it: `python3 run.py demo`, `python3 run.py test`, or any gaitwatch command."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools" / "uv"
BIN = TOOLS / ("Scripts" if os.name == "nt" else "bin")


def main() -> None:
    arguments = sys.argv[1:]
    os.environ.setdefault("UV_SYSTEM_CERTS", "true")  # works behind a company's proxy too
    if not any(BIN.glob("uv*")):
        venv.create(TOOLS, with_pip=True)
        subprocess.run([BIN / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    testing = arguments[:1] == ["test"]
    command = ["pytest", *arguments[1:]] if testing else ["--no-dev", "gaitwatch", *arguments]
    uv = [str(BIN / "uv"), "run", "--frozen", "--project", str(ROOT), *command]
    if testing:
        os.chdir(ROOT)
        os.environ["PATH"] += f"{os.pathsep}{BIN}"  # one test builds the wheel
    if os.name == "nt":
        sys.exit(subprocess.call(uv))
    os.execv(uv[0], uv)


if __name__ == "__main__":
    main()
