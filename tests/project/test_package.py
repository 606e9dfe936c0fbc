import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.specifiers import SpecifierSet

from gaitwatch.settings import CAMERAS_PER_CORE, DEFAULT_PORT, Settings
from harness.datasets import REPOSITORY
from harness.service import KEY, Service, variables, wait_for

# Those of docs/running.md, as uv names them.
PLATFORMS = ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]


@pytest.mark.needs("uv")
def test_the_wheel_works_away_from_the_checkout(tmp_path, clip):
    subprocess.run(["uv", "build", "--quiet", "--out-dir", tmp_path, REPOSITORY], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    assert (tmp_path / "gaitwatch" / "evaluation" / "report.html").exists()
    assert (tmp_path / "gaitwatch" / "storage" / "migrations" / "env.py").exists()
    assert (tmp_path / "gaitwatch" / "models" / "population.onnx").stat().st_size <= 8_000_000
    # `python -m` looks in the working folder first, so this runs the unpacked wheel.
    done = subprocess.run(
        [sys.executable, "-m", "gaitwatch", "inspect", clip(1)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.startswith("walks: 1")


@pytest.mark.needs("uv")
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_allowed_python_has_the_locked_wheels(platform, tmp_path):
    allowed = SpecifierSet(tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["requires-python"])
    export = ["uv", "export", "-q", "--frozen", "--no-dev", "--no-emit-project", "-o", tmp_path / "pylock.toml"]
    subprocess.run(export, cwd=REPOSITORY, check=True)
    for version in allowed.filter(f"3.{minor}" for minor in range(20)):
        target = ["--python-version", version, "--python-platform", platform, "--target", tmp_path / "unused"]
        install = ["uv", "pip", "install", "--dry-run", "--offline", "--no-build", "-r", "pylock.toml", *target]
        environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0", "UV_PYTHON": sys.executable}
        done = subprocess.run(install, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (version, done.stderr)


@pytest.mark.needs("uv", "postgres")
def test_the_lowest_allowed_versions_work(tmp_path, clip, postgres):
    def run(*arguments, **settings):
        command = [python, "-m", "gaitwatch", *arguments]
        done = subprocess.run(command, env=variables(settings), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    python = tmp_path / "lowest" / "bin" / "python"
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, tmp_path / "lowest"], check=True)
    lowest = ["--resolution", "lowest-direct", "--no-compile-bytecode", "--python", python]
    subprocess.run(["uv", "pip", "install", "-q", *lowest, "-e", REPOSITORY], check=True)
    assert "--tls-cert" in run("serve", "--help") and "identify" in run("--help")

    under_lowest = ["sh", "-c", 'shift; exec "$0" "$@"', str(python)]
    with Service(tmp_path, under=under_lowest, database_url=postgres.new_database()) as service:
        messages = service.listen()
        run("enrol", "one", clip(1, 0), clip(1, 1), server=service.address, key=KEY)
        assert "Verified." in run("verify", "one", clip(1, 2), server=service.address, key=KEY)
        service.replay("door", clip(1, 2), far=0.1)
        wait_for(lambda: "one" in [message.get("subject") for message in messages])
        for page in ("docs", "openapi.json", "metrics"):
            service.http.get(f"{service.address}/{page}").raise_for_status()
    assert "Traceback" not in service.log


def test_cores_that_the_process_may_not_use_are_not_counted():
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); from gaitwatch.settings import Settings"
    done = subprocess.run([sys.executable, "-c", f"{code}; print(Settings().capacity)"], capture_output=True, text=True)
    assert done.stdout == f"{CAMERAS_PER_CORE}\n"


def test_kubernetes_link_to_a_service_named_gaitwatch_is_no_port(monkeypatch):
    monkeypatch.setenv("GAITWATCH_PORT", "tcp://10.96.0.7:80")
    assert Settings().port == DEFAULT_PORT
