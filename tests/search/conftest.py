import shutil

import pytest

from harness.datasets import ffmpeg


@pytest.fixture(autouse=True)
def key_file(tmp_path, monkeypatch):
    """Keeps the tests out of the user's own settings."""
    monkeypatch.setenv("GAITWATCH_INDEX_KEY_FILE", str(path := tmp_path / "settings" / "search.key"))
    return path


@pytest.fixture
def footage(clip, tmp_path):
    """Walkers 1 to 3, on another day than `clip(walker)`. Only walker 1's file has a date."""
    (folder := tmp_path / "footage" / "day 2").mkdir(parents=True)
    ffmpeg("-i", clip(1, 2), "-c", "copy", "-metadata", "creation_time=2026-03-01T23:59:59Z", folder / "1.mp4")
    for walker in (2, 3):
        shutil.copy(clip(walker, 1), folder.parent / f"{walker}.mp4")
    return folder.parent
