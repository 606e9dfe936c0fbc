"""Runs the commands of the README and the getting-started page, as they are written."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from gaitwatch.settings import Settings
from harness.datasets import REPOSITORY
from harness.docs import blocks
from harness.rtsp import free_port
from harness.service import Service, variables, wait_for

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def test_the_readmes_demo_keeps_its_word(tmp_path):
    demo_line, test_line = (
        line.partition("#")[0].strip() for _, text in blocks("README.md") for line in text.splitlines()
    )
    assert test_line in (REPOSITORY / ".ci" / "run").read_text()
    in_a_clone = ["sh", "-c", f"cd {shlex.quote(str(REPOSITORY))} && exec {demo_line}"]
    with Service(tmp_path, under=in_a_clone, admin_key="") as demo:
        wait_for(lambda: "Ctrl-C" in demo.log)
        assert "rendered" in demo.log
        demo.http.headers["X-API-Key"] = re.search(r"Key: +(\S+)", demo.log)[1]
        probe = re.search(r"file=@(\S+)", demo.log)[1]
        if shutil.which("curl"):
            line = re.search(r"curl .*identify", demo.log)[0]
            assert '"subject":"walker-1"' in subprocess.run(line, shell=True, capture_output=True, text=True).stdout
        events = wait_for(lambda: len(found := demo.events()) >= 2 and found, 40)
        assert [event["subject"] for event in events[:2]] == ["walker-1", None]
    assert not Path(probe).exists()


@pytest.mark.needs("bash")
@pytest.mark.timeout(480)
def test_getting_started(tmp_path):
    for name in ("service", "models"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, tmp_path)
    steps = (
        text if kind == "sh" else f"python - <<'END'\n{text}END\n" for kind, text in blocks("docs/getting-started.md")
    )
    port = free_port()
    environment = variables({"port": port, "server": f"http://127.0.0.1:{port}"})
    environment |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
    with (tmp_path / "output").open("w") as output:
        command = ["bash", "-e", "-c", "".join(steps)]
        shell = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=output, stderr=output, process_group=0)
        try:
            shell.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    printed = (tmp_path / "output").read_text()
    assert shell.returncode == 0, printed[-3000:]
    for expected in ("walks: 1", "enrolled: 3", "Verified.", r"yard +match +walker-1", "walker-1 match", "Saved"):
        assert re.search(expected, printed), expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, section in (link.partition("#") for link in re.findall(r"]\(([^:)]+)\)", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists()
        if section:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_setting_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert [name for name in Settings.model_fields if f"GAITWATCH_{name.upper()}" not in text] == []
