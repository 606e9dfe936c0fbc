"""From a single service to a cluster: the move, the page's commands, and parts that start in any order."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from harness.answers import assert_problem
from harness.cluster import Cluster
from harness.docs import blocks
from harness.health import await_health, health
from harness.rtsp import free_port
from harness.servers import Postgres
from harness.service import Service, variables, wait_for

pytestmark = pytest.mark.needs("postgres")


@pytest.mark.needs("bash", "nats-server", "openssl", "psql")
def test_the_cluster_pages_commands_turn_a_service_into_a_cluster(tmp_path, clip):
    with Service(tmp_path, data_dir=tmp_path / "gaitwatch-data") as single:
        single.enrol("one", clip(1, 0), clip(1, 1))
        key = single.http.post("/admin/keys", json={"name": "desk", "role": "viewer"}).json()["key"]
        single.add_camera("door", "door.mp4", loop=True, far=0.1)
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


@pytest.mark.needs("nats-server")
def test_replicas_and_workers_wait_for_the_broker(tmp_path, clip):
    with Cluster(tmp_path) as cluster:
        cluster.add_replica().__exit__()  # the cluster now belongs to its database
        cluster.nats.kill()
        worker, replica = cluster.add_worker(), cluster.add_replica()
        replica.enrol("one", clip(1))
        replica.add_camera("door", Path(shutil.copy(clip(1, 2), cluster.media)).name, loop=True, far=0.1)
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
