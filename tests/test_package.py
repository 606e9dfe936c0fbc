import subprocess
import sys
import zipfile

import pytest

from benchmarks.datasets import REPOSITORY


@pytest.mark.needs("uv")
def test_the_wheel_works_away_from_the_checkout(tmp_path, clip):
    subprocess.run(["uv", "build", "--quiet", "--out-dir", tmp_path, REPOSITORY], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    assert (tmp_path / "gaitwatch" / "evaluation" / "report.html").exists()
    assert (tmp_path / "gaitwatch" / "storage" / "migrations" / "env.py").exists()
    assert (tmp_path / "gaitwatch" / "models" / "population.onnx").stat().st_size <= 5_000_000
    # `python -m` looks in the working folder first, so this runs the unpacked wheel.
    done = subprocess.run(
        [sys.executable, "-m", "gaitwatch", "inspect", clip(1)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.startswith("walks: 1")
