"""Walks that a worker saw during a pause, and sends after it."""

import asyncio
import time
from dataclasses import replace

import pytest

from gaitwatch.cameras.messages import CameraObservation
from gaitwatch.cluster.broker import Broker
from gaitwatch.cluster.messages import WALKS
from gaitwatch.settings import Settings
from harness.cluster import Cluster
from harness.service import wait_for

WALK_S = 0.2


@pytest.mark.needs("postgres", "nats-server")
def test_a_walk_is_judged_by_when_it_was_captured(tmp_path, clip, observation):
    observations = []

    def walk(camera, track):
        """Returns as it ends."""
        reduced = replace(observation(1, 2 + track), track=track, start_s=0.0, end_s=WALK_S, outlines=None)
        observations.append(CameraObservation(camera, reduced, time.time()))
        time.sleep(WALK_S)

    async def send(broker):
        await broker.connect()
        for observed in observations:
            await broker.jetstream.publish(WALKS, broker.seal(observed))
        await broker.close()

    with Cluster(tmp_path) as cluster:
        with cluster.add_replica() as first:
            first.enrol("one", clip(1))
            for camera in ("door", "gate", "yard"):
                first.add_camera(camera, "unwatched.mp4")
            walk("yard", 0)
            first.http.put("/admin/recognition", json={"paused": True})
            walk("gate", 1)
            first.http.put("/admin/recognition", json={"paused": False})
            first.http.patch("/admin/cameras/door", json={"paused": True})
            walk("door", 2)
            walk("yard", 3)
            first.http.patch("/admin/cameras/door", json={"paused": False})
            first.http.delete("/admin/cameras/gate")
            walk("gate", 4)
            first.add_camera("gate", "unwatched.mp4")
            walk("door", 5)
        second = cluster.add_replica()
        asyncio.run(send(Broker(Settings(**cluster.shared))))
        wait_for(lambda: 5 in [event["track"] for event in second.events()])
        assert [event["track"] for event in second.events()] == [0, 3, 5]
        taught = {each["source"]: each["passing_walks"] for each in second.get("/admin/calibration")["sources"]}
        assert taught == {None: 0, "yard": 2, "door": 1}
