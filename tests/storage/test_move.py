"""Moving a site between SQLite and PostgreSQL."""

from contextlib import closing, suppress

import pytest

from gaitwatch.errors import InputError
from gaitwatch.schema.fields import moment
from gaitwatch.settings import Settings
from gaitwatch.storage import tables
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.move import move_data
from harness.service import run_cli
from harness.site_parts import add_event, bytes_in, count, enrol, sealed_values

pytestmark = pytest.mark.needs("postgres")


def test_a_move_takes_everything_and_leaves_nothing_to_serve(tmp_path, postgres, observation):
    folder = {"data_dir": tmp_path / "data"}
    both = folder | {"database_url": postgres.new_database()}
    with closing(Database(Settings(**folder))) as old:
        enrol(old, "zoe-7f3a", observation(1))
        kept = add_event(EventStore(old), observation(3), kept_s=3600).id
        expired = [add_event(EventStore(old), observation(2), time=moment(1)).id for _ in range(3)]
        EventStore(old).expire(before=2)
        before = sealed_values(old)
        assert "Stop it first" in run_cli("move", **both).stderr
    assert run_cli("move", **both).returncode == 0

    assert b"zoe-7f3a" not in bytes_in(folder["data_dir"])
    for command in (("serve", "--port", 0), ("backup", tmp_path / "backup")):
        assert "has been moved" in run_cli(*command, **folder).stderr
    assert "nothing to move" in run_cli("move", **folder, database_url=postgres.new_database()).stderr
    with closing(Database(Settings(**both))) as new:
        assert sealed_values(new) == before
        assert EventStore(new).kept.outlines(kept) == observation(3).outlines.archive
        assert add_event(EventStore(new), observation(2)).id == max(expired) + 1

    assert run_cli("move", "--to-sqlite", **both).returncode == 0
    with pytest.raises(InputError, match="has been moved"):
        Database(Settings(**both))
    with closing(Database(Settings(**folder))) as back:
        assert sealed_values(back) == before
        assert add_event(EventStore(back), observation(2)).id == max(expired) + 2


@pytest.mark.parametrize("step", ["copying", "committing", "emptying"])
def test_an_interrupted_move_serves_nothing_twice_and_can_be_repeated(tmp_path, postgres, observation, step):
    def served(settings):
        with suppress(InputError), closing(Database(settings)) as database:
            return count(database, tables.walks)
        return 0

    def move(cut_at=None):
        with closing(Database(old, "moving")) as source, closing(Database(new, "moving")) as target:
            cuts = {
                "copying": (target.backend, "skip_event_ids"),
                "committing": (target.backend, "check_durable"),
                "emptying": (source, "erase"),
            }
            if cut_at:
                setattr(*cuts[cut_at], lambda *_: 1 / 0)
            move_data(source, target)

    old, new = Settings(data_dir=tmp_path), Settings(data_dir=tmp_path, database_url=postgres.new_database())
    with closing(Database(old)) as database:
        enrol(database, "ann", observation(1))
    with pytest.raises(ZeroDivisionError):
        move(step)
    assert (served(old), served(new)) == {"copying": (1, 0), "committing": (0, 0), "emptying": (0, 1)}[step]
    move()
    assert (served(old), served(new)) == (0, 1)


def test_a_move_overwrites_no_site(tmp_path, postgres, observation):
    with (
        closing(Database(Settings(data_dir=tmp_path))) as old,
        closing(Database(Settings(data_dir=tmp_path, database_url=postgres.new_database()))) as used,
    ):
        enrol(old, "ann", observation(1))
        enrol(used, "bo", observation(2))
        with pytest.raises(InputError, match="empty one"):
            move_data(old, used)
        assert count(old, tables.walks) == count(used, tables.walks) == 1
