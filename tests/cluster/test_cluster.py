"""Two replicas and three workers, on a real PostgreSQL and a real NATS. The tests may run in any order."""

import shutil
import signal
import time
from collections import Counter
from contextlib import closing
from datetime import datetime
from itertools import pairwise

import pytest

from gaitwatch.storage.codec import new_key_text
from gaitwatch.synthetic.film import PASS_S
from harness.answers import assert_problem, assert_shows_a_walk, picture
from harness.cluster import Cluster
from harness.consumers import Receiver, Subscriber
from harness.rtsp import MediaMTX, Publisher
from harness.servers import Mosquitto
from harness.service import Service, run_cli, wait_for
from harness.site_parts import bytes_in

pytestmark = pytest.mark.needs("postgres", "nats-server", "mediamtx", "mosquitto")

TAKEOVER_S = 15
OUTAGE_S = 30
WORKERS = Counter(default=2, annex=1)  # by label


def bring_to_strength(cluster):
    cluster.forget_ended()
    for label in (WORKERS - Counter(worker.labels for worker in cluster.workers)).elements():
        cluster.add_worker(labels=label, capacity=1)
    while len(cluster.replicas) < 2:
        cluster.add_replica(mqtt_url=cluster.mqtt.url)
    assert all(worker.name for worker in cluster.workers)


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory, clip):
    """The camera `door` shows subject one every PASS_S."""
    folder = tmp_path_factory.mktemp("cluster")
    with Cluster(folder) as cluster, MediaMTX(folder) as rtsp, Mosquitto() as mqtt, Receiver() as cluster.receiver:
        cluster.subscriber = Subscriber(mqtt.port)
        cluster.mqtt = mqtt
        bring_to_strength(cluster)
        first = cluster.replicas[0]
        with closing(cluster.subscriber), Publisher(clip(1, 2), rtsp.url("door")):
            first.enrol("one", clip(1, 0), clip(1, 1))
            first.http.post("/admin/webhooks", json={"url": cluster.receiver.url("/all")}).raise_for_status()
            first.add_camera("door", rtsp.url("door"))
            yield cluster
    assert not any("Traceback" in log.read_text() for log in folder.rglob("*.log"))


@pytest.fixture
def cluster(shared_cluster):
    """With what earlier tests killed replaced, and only subject one and the camera `door`."""
    bring_to_strength(shared_cluster)
    replica = shared_cluster.replicas[0]
    for path in ("subjects/four", "cameras/gate", "cameras/one too many"):
        assert replica.http.delete(f"/admin/{path}").status_code in (204, 404)
    holder(shared_cluster, "door")
    return shared_cluster


def holder(cluster, camera, other_than=None, timeout_s=30):
    def online():
        status = cluster.replicas[1].camera(camera)
        return status["state"] == "online" and status["worker"] != other_than and status["worker"]

    name = wait_for(online, timeout_s)
    return next(worker for worker in cluster.workers if worker.name == name)


def walks_since(replica, began_at):
    times = (datetime.fromisoformat(event["time"]).timestamp() for event in replica.events(camera="door"))
    return sorted(at for at in times if at > began_at)


def passes_between(times):
    return [round((later - earlier) / PASS_S) for earlier, later in pairwise(times)]


def test_changes_hold_on_every_replica_at_once(cluster, clip):
    first, second = cluster.replicas
    first.enrol("four", clip(4))
    assert second.identify(clip(4, 2))["walks"][0]["subject"] == "four"
    second.http.delete("/admin/subjects/four").raise_for_status()
    assert [each["subject"] for each in first.identify(clip(4, 2))["walks"][0]["candidates"]] == ["one"]
    key = {"X-API-Key": first.http.post("/admin/keys", json={"name": "desk", "role": "viewer"}).json()["key"]}
    assert second.http.get("/me", headers=key).status_code == 200
    first.http.delete("/admin/keys/desk")
    assert second.http.get("/me", headers=key).status_code == 401


def test_cameras_work_through_any_replica(cluster, clip):
    first, second = cluster.replicas
    streams = [replica.listen(camera="door") for replica in cluster.replicas]
    shutil.copy(clip(4), cluster.media / "gate.mp4")
    assert second.http.post("/admin/camera-tests", json={"url": "gate.mp4", "label": "annex"}).json()["width"] == 480
    assert_problem(second.http.post("/admin/camera-tests", json={"url": "a.mp4", "label": "moon"}), 409, "no_worker")
    first.add_camera("gate", "gate.mp4", loop=True, label="annex", password="camera-secret", keep_unknown_h=1)
    first.add_camera("one too many", "gate.mp4", paused=True, label="annex")
    capture = first.http.post("/admin/captures", json={"subject": "four", "camera": "gate", "walks": 1}).json()["id"]
    assert holder(cluster, "gate").labels == "annex"
    first.http.patch("/admin/cameras/one too many", json={"paused": False})

    assert picture(second.http.get("/cameras/gate/snapshot").content).shape == (270, 480)
    assert wait_for(lambda: second.get("/cameras/gate/live")["figures"])[0]["outline"]
    assert_shows_a_walk(wait_for(lambda: second.get(f"/admin/captures/{capture}")["walks"])[0]["preview"])
    second.http.post(f"/admin/captures/{capture}/confirmation", json={"walks": [0]}).raise_for_status()
    assert first.identify(clip(4, 2))["walks"][0]["subject"] == "four"
    walked = wait_for(lambda: first.events(camera="gate"))[0]["id"]
    first.http.post("/admin/subjects/four/walks", json={"events": [walked]}).raise_for_status()
    assert_shows_a_walk(second.http.get(f"/events/{walked}/preview").content)
    second.http.post("/admin/kept-walks/undo", json={"events": [walked]}).raise_for_status()
    assert first.get(f"/events/{walked}")["kept_until"]
    assert "No worker has taken" in second.camera("one too many")["error"]
    for camera in ("one too many", "gate"):
        second.http.delete(f"/admin/cameras/{camera}").raise_for_status()
    for messages in streams:
        wait_for(lambda heard=messages: {"provisional", "walk"} <= {message["type"] for message in heard})
    on_broker = bytes_in(cluster.nats.folder)
    assert b"camera-secret" not in on_broker and b"gate.mp4" not in on_broker and b"PNG" not in on_broker
    assert b"pixels.npy" not in on_broker


def test_a_worker_in_a_scripts_background_stops_when_told(cluster):
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as a shell does for `command &`
    try:
        worker = cluster.add_worker(labels="spare")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert worker.name
    worker.process.terminate()
    assert worker.process.wait(15) == 0


def test_a_stranger_to_the_cluster_is_refused(cluster, tmp_path):
    assert "not the key of this cluster" in run_cli("worker", **cluster.shared | {"cluster_key": new_key_text()}).stderr
    assert "Another gaitwatch" in run_cli("serve", port=0, data_dir=tmp_path, **cluster.storage).stderr
    wrong_login = cluster.shared | {"nats_url": cluster.nats.url.replace("password", "guess")}
    assert "Authorization Violation" in run_cli("worker", **wrong_login).stderr


def test_a_replica_without_the_database_is_refused(cluster, tmp_path):
    worker = holder(cluster, "door")
    with pytest.raises(RuntimeError, match="Set GAITWATCH_DATABASE_URL"):
        Service(tmp_path, **cluster.shared).__exit__()
    assert holder(cluster, "door", timeout_s=0) is worker


@pytest.mark.parametrize("server", ["nats", "postgres"])
def test_every_walk_of_an_outage_arrives_once(cluster, server):
    replica, worker = cluster.replicas[0], holder(cluster, "door")
    began_at = wait_for(lambda: walks_since(replica, time.time() - 2 * PASS_S))[-1] - 1
    getattr(cluster, server).kill()
    time.sleep(OUTAGE_S)
    if server == "postgres":
        assert_problem(replica.http.get("/events"), 503, "database_unavailable")
    else:
        assert "broker" in replica.camera("door")["error"]
    getattr(cluster, server).start()
    back_at = time.time()
    wait_for(
        lambda: (
            walks_since(replica, back_at - PASS_S / 2) and set(passes_between(walks_since(replica, began_at))) == {1}
        )
    )
    assert len(walks_since(replica, began_at)) > OUTAGE_S / PASS_S and holder(cluster, "door") is worker


def test_a_frozen_worker_is_replaced_and_doubles_nothing(cluster):
    replica, frozen, began_at = cluster.replicas[0], holder(cluster, "door"), time.time()
    family = frozen.family()
    # Its camera's process goes on, and so has walks waiting that the successor reports too.
    frozen.process.suspend()
    successor = holder(cluster, "door", frozen.name, TAKEOVER_S)
    taken_at = time.time()
    wait_for(lambda: walks_since(replica, taken_at))
    frozen.process.resume()
    wait_for(lambda: len(frozen.family()) < len(family))
    time.sleep(2)
    assert 0 not in passes_between(walks_since(replica, began_at)) and holder(cluster, "door") is successor


def test_a_killed_workers_cameras_run_elsewhere(cluster):
    killed, began_at = holder(cluster, "door"), time.time()
    killed.process.kill()
    killed.process.wait()
    holder(cluster, "door", killed.name, TAKEOVER_S)
    print(f"online elsewhere after {time.time() - began_at:.1f} s")


def test_each_event_was_delivered_by_one_replica_and_another_takes_over(cluster):
    # Delivery is at least once, so what was on its way during another test's outage may have come twice.
    earlier = max((event["id"] for event in cluster.replicas[0].events()), default=0)
    ids = {event["id"] for event in wait_for(lambda: cluster.replicas[0].events(after=earlier))}
    wait_for(lambda: set(cluster.receiver.ids("/all")) >= ids <= set(cluster.subscriber.event_ids()))
    for delivered in (cluster.receiver.ids("/all"), cluster.subscriber.event_ids()):
        assert set(delivered) >= {event["id"] for event in cluster.replicas[0].events() if event["id"] <= earlier}
        assert all(delivered.count(each) == 1 for each in ids)

    def delivered_by(replica):
        lines = replica.http.get(f"{replica.address}/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith("gaitwatch_deliveries_total"))

    before, seen = [delivered_by(replica) for replica in cluster.replicas], len(cluster.receiver.posts)
    wait_for(lambda: len(cluster.receiver.posts) > seen)
    (leader,) = wait_for(
        lambda: [each for each, was in zip(cluster.replicas, before, strict=True) if delivered_by(each) > was]
    )
    leader.process.kill()
    leader.process.wait()
    seen = len(cluster.receiver.posts)
    wait_for(lambda: len(cluster.receiver.posts) > seen)
