"""A cluster with 1,000 simulated cameras and one replica: python -m benchmarks.load"""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
import sqlalchemy as sa

from benchmarks import galleries
from benchmarks.accuracy import print_markdown
from gaitwatch.pipeline.observation import Observation
from gaitwatch.runtime.processes import use_one_core
from gaitwatch.settings import Settings
from gaitwatch.storage.database import Database
from harness import rendered
from harness.cluster import Cluster
from harness.service import wait_for

CAMERAS, WORKERS, SUBJECTS = 1000, 4, 1000
PHASE_S = 30
WALKS_PER_S = (0, CAMERAS / 60, CAMERAS / 20)


class Meter:
    """Reads a cluster's counters and its parts' CPU time."""

    def __init__(self, cluster: Cluster, database: Database) -> None:
        self._cluster, self._database = cluster, database

    def ask(self, query: str) -> float:
        with self._database.read() as connection:
            return float(connection.scalar(sa.text(query)))

    def events(self) -> float:
        return self.ask("SELECT count(*) FROM events")

    def broker(self, page: str) -> dict:
        return httpx.get(f"http://127.0.0.1:{self._cluster.nats.monitor_port}/{page}").json()

    def waiting(self) -> int:
        streams = self.broker("jsz?streams=true")["account_details"][0]["stream_detail"]
        return next(each["state"]["messages"] for each in streams if each["name"].endswith("WALKS"))

    def read(self) -> dict[str, float]:
        cluster, postgres = self._cluster, psutil.Process(self._cluster.postgres.process.pid)
        parts = {
            "replica": [replica.process for replica in cluster.replicas],
            "PostgreSQL": [postgres, *postgres.children()],
            "NATS": [psutil.Process(cluster.nats.process.pid)],
            "workers": [worker.process for worker in cluster.workers],
        }
        counts = {name: sum(sum(each.cpu_times()[:4]) for each in part) for name, part in parts.items()}
        stored = {"events": self.events(), "bytes": self.broker("varz")["in_bytes"]}
        return counts | stored | {"seconds": time.monotonic()}

    def change(self, before: dict[str, float]) -> dict[str, float]:
        return {name: value - before[name] for name, value in self.read().items()}

    def since(self, before: dict[str, float]) -> list[str]:
        change = self.change(before)
        seconds, events, sent = (change.pop(name) for name in ("seconds", "events", "bytes"))
        cores = (f"{cpu_s / seconds:.2f}" for cpu_s in change.values())
        return [f"{events / seconds:.1f}", f"{sent / seconds / CAMERAS:.0f}", *cores]


def main() -> None:
    use_one_core()
    with TemporaryDirectory() as scratch, Cluster(Path(scratch)) as cluster:
        (rate_file := Path(scratch) / "rate").write_text("0")
        with closing(Database(Settings(**cluster.storage), "beside")) as database:
            gallery = galleries.first_people(SUBJECTS, 3)
            galleries.enrol_all(database, gallery, Observation.of(rendered.walk(1), keep_outlines=True))
        replica = cluster.add_replica()
        for _ in range(WORKERS):
            cluster.add_worker(("benchmarks.simulated_worker",), capacity=CAMERAS // WORKERS, rate_file=rate_file)
        began_s = time.monotonic()
        for number in range(CAMERAS):
            replica.add_camera(f"camera {number}", "rtsp://127.0.0.1:9/never-opened")
        print(f"adding {CAMERAS} cameras took {time.monotonic() - began_s:.0f} s")
        wait_for(
            lambda: time.sleep(2) or {each["state"] for each in replica.get("/cameras")["items"]} == {"online"}, 180
        )
        print(f"listing them takes {replica.http.get('/cameras').elapsed.total_seconds():.2f} s")

        with closing(Database(Settings(**cluster.storage), "beside")) as database:
            meter, rows = Meter(cluster, database), []
            for rate in WALKS_PER_S:
                rate_file.write_text(str(rate / WORKERS))
                time.sleep(5)
                before = meter.read()
                time.sleep(PHASE_S)
                rows.append([f"{rate:.1f} walks a second", *meter.since(before), meter.waiting()])

    cores = [f"{name}, cores" for name in ("replica", "PostgreSQL", "NATS", "workers")]
    print_markdown(
        ["offered", "walks stored a second", "bytes a second per camera", *cores, "waiting at the end"], rows
    )


if __name__ == "__main__":
    main()
