"""How fast replicas store the walks that wait in the broker, and how much room an event takes."""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from benchmarks import galleries
from benchmarks.figures import Measurement
from benchmarks.load import CAMERAS, SUBJECTS, Meter
from benchmarks.simulated_worker import CYCLES, WALKERS
from gaitwatch.cameras.messages import CameraObservation, new_walk_id
from gaitwatch.cluster.broker import Broker
from gaitwatch.cluster.messages import WALKS
from gaitwatch.cluster.walk_consumer import BATCH
from gaitwatch.embedding.signature import Signature
from gaitwatch.pipeline.observation import Observation
from gaitwatch.schema.cameras import CameraConfig
from gaitwatch.schema.events import Event, EventQuery
from gaitwatch.schema.fields import moment
from gaitwatch.settings import Settings
from gaitwatch.storage.cameras import CameraStore
from gaitwatch.storage.database import Database
from gaitwatch.storage.events import DAY_S, EventStore, NewEvent
from gaitwatch.storage.kept_walks import KeptWalk
from gaitwatch.storage.move import move_data
from harness import rendered
from harness.cluster import Cluster
from harness.service import wait_for

WAITING = 3000
WALKS_APART_S = 60 / CAMERAS  # one a minute on each camera
TARGET_PER_S = 267
TARGET_KB = 3


def backlog(folder: Path) -> Iterator[Measurement]:
    template = Observation.of(rendered.walk(1), keep_outlines=True)
    cycles = (np.vstack([each.rows for each in own[-CYCLES:]]) for own in galleries.first_people(WALKERS, 2 * CYCLES))
    walks = [replace(template, signature=Signature(rows)) for rows in cycles]
    with Cluster(folder) as cluster:
        with closing(Database(Settings(**cluster.storage), "beside")) as database:
            galleries.enrol_all(database, galleries.first_people(SUBJECTS, 3), template)
            for number in range(CAMERAS):
                CameraStore(database).add(CameraConfig(id=f"camera {number}", url="unwatched.mp4"), CAMERAS, "tester")
        for name, target in (("one replica", TARGET_PER_S), ("two replicas", None)):
            cluster.add_replica()
            change = work_off(cluster, walks)
            cpu = (f"{part} {1000 * change[part] / WAITING:.2f}" for part in ("replica", "PostgreSQL", "NATS"))
            detail = f"CPU for a walk, ms: {', '.join(cpu)}"
            yield Measurement(f"walks stored by {name}", WAITING / change["seconds"], "a second", detail, None, target)
        for replica in cluster.replicas:
            replica.__exit__()
        cluster.forget_ended()
        yield storing_alone(cluster, template)
        yield from event_sizes(cluster)


def work_off(cluster: Cluster, walks: Sequence[Observation]) -> dict[str, float]:
    with closing(Database(Settings(**cluster.storage), "beside")) as database:
        meter = Meter(cluster, database)
        for replica in cluster.replicas:
            replica.process.suspend()
        asyncio.run(send(Broker(Settings(**cluster.shared)), walks))
        before = meter.read()
        for replica in cluster.replicas:
            replica.process.resume()
        wait_for(lambda: time.sleep(0.1) or meter.events() == before["events"] + WAITING, 300)
        return meter.change(before)


async def send(broker: Broker, walks: Sequence[Observation]) -> None:
    await broker.connect()
    began_at = time.time() - WAITING * WALKS_APART_S
    for number in range(WAITING):
        walk = replace(random.choice(walks), track=number)
        observed = CameraObservation(f"camera {random.randrange(CAMERAS)}", walk, began_at + number * WALKS_APART_S)
        await broker.jetstream.publish(WALKS, broker.seal(observed))
    await broker.close()


def storing_alone(cluster: Cluster, walk: Observation) -> Measurement:
    """Replicas take turns to write, so no number of them stores more than one writer that does nothing else."""
    assert walk.outlines
    kept = KeptWalk(walk.signature, walk.outlines.archive, time.time() + DAY_S)

    def again(event: Event) -> NewEvent:
        later = event.model_copy(update={"time": moment(next(times))})
        return NewEvent(new_walk_id(), later, walk.preview, lambda _: later, lambda _: kept)

    times = count(time.time(), WALKS_APART_S)
    with closing(Database(Settings(**cluster.storage), "beside")) as database:
        store, meter = EventStore(database), Meter(cluster, database)
        matches = cycle(store.find(EventQuery(decision="match", limit=1000)))
        batches = [[again(next(matches)) for _ in range(BATCH)] for _ in range(WAITING // BATCH)]
        before, own_s = meter.read(), time.thread_time()
        for batch in batches:
            store.add(batch)
        own_s, change = time.thread_time() - own_s, meter.change(before)
    stored = change["events"]
    detail = f"CPU, ms: writer {1000 * own_s / stored:.2f}, PostgreSQL {1000 * change['PostgreSQL'] / stored:.2f}"
    return Measurement("matches stored without matching", stored / change["seconds"], "a second", detail)


def event_sizes(cluster: Cluster) -> Iterator[Measurement]:
    """By the files' pages, with indexes and slack. The pages of expired outlines are used again."""
    in_sqlite = Settings(data_dir=cluster.folder / "moved", encryption_key=cluster.storage["encryption_key"])
    with closing(Database(Settings(**cluster.storage), "moving")) as postgres, closing(Database(in_sqlite)) as sqlite:
        yield from sizes_in(postgres, "PostgreSQL", "SELECT pg_total_relation_size('{}')")
        move_data(postgres, sqlite)
        pages = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name = '{}'"
        yield from sizes_in(sqlite, "SQLite", pages)


def sizes_in(database: Database, name: str, table_bytes: str) -> Iterator[Measurement]:
    with database.read() as connection:
        event_kb, preview_kb, kept_kb = (
            connection.scalar(sa.text(f"SELECT ({table_bytes.format(table)}) / count(*) FROM {table}")) / 1000
            for table in ("events", "previews", "kept_walks")
        )
    detail = f"an unnamed walk {event_kb:.1f}; outlines {kept_kb:.0f} more, while they are kept"
    yield Measurement(f"a match in {name}", event_kb + preview_kb, "kB", detail, TARGET_KB)
