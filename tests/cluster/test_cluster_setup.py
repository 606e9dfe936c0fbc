"""From a single service to a cluster: the move, the page's commands, and parts that start in any order."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

from gaitwatch.errors import InputError
from gaitwatch.settings import Settings
from gaitwatch.storage import tables
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.move import move_data
from harness.answers import assert_problem
from harness.cluster import Cluster
from harness.health import await_health, health
from harness.rtsp import free_port
from harness.servers import Postgres
from harness.service import Service, run_cli, variables, wait_for
from harness.site_parts import add_event, bytes_in, count, enrol, sealed_values
from tests.project.test_docs import blocks

pytestmark = pytest.mark.needs("postgres")


@pytest.mark.needs("bash", "nats-server", "openssl", "psql")
def test_the_cluster_pages_commands_turn_a_service_into_a_cluster(tmp_path, clip):
    with Service(tmp_path, data_dir=tmp_path / "gaitwatch-data") as single:
        single.enrol("one", clip(1, 0), clip(1, 1))
        key = single.http.post("/admin/keys", json={"name": "desk", "role": "viewer"}).json()["key"]
        single.add_camera("door", "door.mp4", loop=True)
    shutil.copy(clip(1, 2), tmp_path / "gaitwatch-data" / "media" / "door.mp4")

    with Postgres() as postgres, (tmp_path / "output").open("w") as output:
        script = "".join(text for _, text in blocks("docs/cluster.md"))
        script = script.replace(":5432", f":{postgres.port}").replace(":4222", f":{free_port()}")
        port = free_port()
        environment = variables({"port": port, "server": f"http://127.0.0.1:{port}", "key": key})
        environment |= {"PGHOST": "127.0.0.1", "PGPORT": str(postgres.port), "PGUSER": "postgres"}
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script], cwd=tmp_path, env=environment, stdout=output, stderr=output, process_group=0
        )
        try:
            assert shell.wait() == 0, (tmp_path / "output").read_text()[-3000:]
            with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", headers={"X-API-Key": key}) as http:
                wait_for(lambda: http.get("/events", params={"subject": "one"}).json()["items"])
                assert http.get("/cameras/door").json()["worker"]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)


def test_a_move_takes_everything_and_leaves_nothing_to_serve(tmp_path, postgres, observation):
    folder = {"data_dir": tmp_path / "data"}
    both = folder | {"database_url": postgres.new_database()}
    with closing(Database(Settings(**folder))) as old:
        enrol(old, "zoe-7f3a", observation(1))
        expired = [add_event(EventStore(old), observation(2)).id for _ in range(3)]
        EventStore(old).expire(before=2**32)
        before = sealed_values(old)
        assert "Stop it first" in run_cli("move", **both).stderr
    assert run_cli("move", **both).returncode == 0

    assert b"zoe-7f3a" not in bytes_in(folder["data_dir"])
    for command in (("serve", "--port", 0), ("backup", tmp_path / "backup")):
        assert "has been moved" in run_cli(*command, **folder).stderr
    assert "nothing to move" in run_cli("move", **folder, database_url=postgres.new_database()).stderr
    with closing(Database(Settings(**both))) as new:
        assert sealed_values(new) == before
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


@pytest.mark.needs("nats-server")
def test_replicas_and_workers_wait_for_the_broker(tmp_path, clip):
    with Cluster(tmp_path) as cluster:
        cluster.add_replica().__exit__()  # the cluster now belongs to its database
        cluster.nats.kill()
        worker, replica = cluster.add_worker(), cluster.add_replica()
        replica.enrol("one", clip(1))
        replica.add_camera("door", Path(shutil.copy(clip(1, 2), cluster.media)).name, loop=True)
        assert health(replica) == "ok" and "broker" in replica.camera("door")["error"]
        with Service(tmp_path / "stray", **cluster.shared) as without_database:
            cluster.nats.start()
            await_health(without_database, "wrong_database")
            for path in ("/admin/subjects/two/clips", "/identify"):
                assert_problem(without_database.upload(path, clip(2)), 503, "wrong_database")
            assert replica.await_state("door", "online")["worker"] == worker.name
            assert wait_for(replica.events)[0]["subject"] == "one"
    assert not any("Traceback" in log.read_text() for log in tmp_path.rglob("*.log"))


@pytest.mark.needs("nats-server")
def test_a_file_cameras_path_is_the_workers_to_judge(tmp_path, clip):
    with Cluster(tmp_path) as cluster:
        cluster.add_worker()
        cluster.shared["media_dir"] = tmp_path / "the replica's"
        replica = cluster.add_replica()
        replica.add_camera("inside", shutil.copy(clip(1), cluster.media), loop=True)
        replica.add_camera("outside", str(clip(1)))
        replica.await_state("inside", "online")
        wait_for(lambda: "outside the media folder" in (replica.camera("outside")["error"] or ""))
