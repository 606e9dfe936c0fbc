import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from gaitwatch import search_footage
from gaitwatch.errors import InputError
from gaitwatch.search import index as index_module
from gaitwatch.search.index import open_index

pytestmark = pytest.mark.needs("ffmpeg")


class StoppedError(Exception):
    pass


def test_a_search_resumes_and_notices_changed_files_and_models(clip, footage, tmp_path, key_file, monkeypatch):
    def search(stop_after=None):
        """The result, and how many parts were analysed for it."""
        analysed = []

        def progress(stage, done, total):
            if stage == "Analysing" and done:
                analysed.append(done)
            if len(analysed) == stop_after:
                raise StoppedError

        result = search_footage(clip(1), footage, index=index, index_key=key_file, workers=1, progress=progress)
        return result, len(analysed)

    index = footage / "walks.index"
    with pytest.raises(StoppedError):
        search(stop_after=2)
    resumed, parts = search()
    assert parts == 2
    assert search()[1] == 0

    assert {path.stat().st_mode & 0o077 for path in (index, key_file)} == {0}
    walk = resumed.hits[0].walk
    secrets = (
        b"1.mp4",
        resumed.files[0].info.sha256.encode(),
        walk.preview[100:120],
        walk.signature.rows.tobytes()[:16],
    )
    assert not any(secret in index.read_bytes() for secret in secrets)

    monkeypatch.setattr(index_module, "versions", lambda: {"population.onnx": "another"})
    remade, parts = search()
    assert parts == 4 and remade.index_was_outdated and remade.to_dict() == resumed.to_dict()

    before = (footage / "2.mp4").stat()
    shutil.copy(clip(1, 1), footage / "2.mp4")
    os.utime(footage / "2.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    (footage / "3.mp4").rename(footage / "moved.mp4")
    changed, parts = search()
    assert parts == 1 and changed.hits[-1].track.file.path.name == "moved.mp4"
    with open_index(index, key_file) as records:
        assert len(records.names("part")) == 4  # the former contents' walks are gone


def test_a_file_that_cannot_be_opened_as_an_index_is_left_as_it_is(tmp_path, key_file):
    def refusal(path, key):
        before = path.read_bytes()
        with pytest.raises(InputError) as raised, open_index(path, key):
            pass
        assert path.read_bytes() == before
        return raised.value.message

    index, text, other_key = (tmp_path / name for name in ("index", "text", "other.key"))
    with open_index(index, key_file), open_index(tmp_path / "other", other_key):
        text.write_text("a letter " * 100)
    assert "cannot be used as a search index" in refusal(text, key_file)
    assert "is not the key" in refusal(index, other_key)
    assert "is missing" in refusal(index, tmp_path / "lost.key")
    for pragma, cause in (("user_version = 99", "format 99"), ("application_id = 0", "not a search index")):
        with closing(sqlite3.connect(index)) as connection:
            connection.execute(f"PRAGMA {pragma}")
        assert cause in refusal(index, key_file)
