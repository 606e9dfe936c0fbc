"""A SQLite file that a restore or a key rotation replaces."""

import multiprocessing
import os
from contextlib import closing

import pytest

from gaitwatch.errors import ConflictError
from gaitwatch.settings import Settings
from gaitwatch.storage import backup, rebuilding, scrubbing
from gaitwatch.storage.database import Database
from gaitwatch.storage.rotation import rotate_key
from gaitwatch.storage.subjects import SubjectStore
from harness.site_parts import bytes_in, enrol, pieces, sealed_values


@pytest.fixture
def settings(tmp_path, observation):
    with closing(Database(settings := Settings(data_dir=tmp_path / "data"))) as database:
        enrol(database, "ann", observation(1))
    return settings


def rotate_and_die(settings, after_replacing):
    def die(*files):
        if after_replacing:
            replace(*files)
        os._exit(9)

    replace, rebuilding._replace = rebuilding._replace, die
    rotate_key(Database(settings), None)


@pytest.mark.parametrize("after_replacing", [False, True])
def test_a_crash_loses_nothing_and_leaves_no_copy(settings, observation, after_replacing):
    process = multiprocessing.get_context("spawn").Process(target=rotate_and_die, args=(settings, after_replacing))
    process.start()
    process.join()
    assert process.exitcode == 9 and (settings.data_dir / "gaitwatch.db.unfinished").exists() != after_replacing
    with closing(Database(settings)) as database:
        assert observation(1).outlines.archive in sealed_values(database).values()
    assert [file.name for file in settings.data_dir.glob("*.db*")] == ["gaitwatch.db"]


def test_a_file_that_another_command_has_open_is_not_replaced(settings):
    with closing(Database(settings)) as database, closing(Database(settings, "beside")) as beside:
        with pytest.raises(ConflictError, match="has the database open"):
            rotate_key(database, None)
        beside.probe()


def test_a_linked_file_stays_where_and_as_it_is(settings, tmp_path):
    link = settings.data_dir / "gaitwatch.db"
    link.symlink_to(file := link.rename(tmp_path / "elsewhere.db"))
    file.chmod(0o640)
    with closing(Database(settings)) as database:
        rotate_key(database, None)
        assert len(sealed_values(database)) == 2
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o640


def test_a_large_site_needs_no_scrub_after_a_restore(settings, observation, tmp_path, monkeypatch):
    monkeypatch.setattr(scrubbing, "QUICK_SCRUB_BYTES", 0)
    with closing(Database(settings)) as database:
        enrol(database, "erased-7f3a", observation(2))
        backup.back_up(database, tmp_path / "backup")
        enrol(database, "later-7f3a", observation(3))
        former = [piece for sealed in sealed_values(database) for piece in pieces(sealed)]
        SubjectStore(database).delete("erased-7f3a", False, "tester")
        with backup.opened(tmp_path / "backup") as source:
            backup.restore(database, source, database.codec)
        assert not database.needs_scrub and len(sealed_values(database)) == 2
    stored = bytes_in(settings.data_dir)
    assert not any(trace in stored for trace in (b"-7f3a", *former))
