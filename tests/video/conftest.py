import pytest

from harness.datasets import ffmpeg


@pytest.fixture(scope="session")
def pattern(tmp_path_factory):
    """Six seconds in which every frame differs, with B-frames and a key frame each second."""
    path = tmp_path_factory.mktemp("pattern") / "pattern.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=96x64:d=6", "-c:v", "libx264", "-g", 25, "-crf", 12, path)
    return path
