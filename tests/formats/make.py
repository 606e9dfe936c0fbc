"""Stores a data folder in the present format: python -m tests.formats.make NUMBER

Run it once for each new format. The folders hold rendered walkers only, and their keys guard nothing else.
"""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from gaitwatch.synthetic.film import PASS_S, Crossing, Walker, film
from harness.service import Service, wait_for


def make(target, scratch):
    def clip(walker, day=0):
        crossing = Crossing(Walker.numbered(walker).on_day(day), PASS_S / 2)
        return film(scratch / f"{walker}-{day}.mp4", [crossing], PASS_S)

    target.mkdir()
    with Service(scratch, admin_key="") as service:
        http = service.http
        http.headers["X-API-Key"] = key = re.search(r"once: (\S+)", service.log)[1]
        for subject, walker in (("one", 1), ("Zoë", 2), ("deleted", 5)):
            service.enrol(subject, clip(walker), source="door")
        http.delete("/admin/subjects/deleted")
        http.patch("/admin/subjects/one", json={"name": "Walker One"})
        service.upload("/admin/calibration/people/extra/clips", clip(3))
        http.post("/admin/keys", json={"name": "desk", "role": "operator"})
        http.post("/admin/webhooks", json={"url": "http://127.0.0.1:9/", "subjects": ["one"], "name": "lamp"})
        shutil.copy(clip(1, 2), service.media / "door.mp4")
        service.add_camera("door", "door.mp4", far=0.05, username="viewer", password="fixture")
        http.put(f"/events/{wait_for(service.events)[0]['id']}/review", json={"review": "confirmed"})
        http.patch("/admin/cameras/door", json={"paused": True})
    for name in ("gaitwatch.db", "encryption.key"):
        shutil.copy(service.data_dir / name, target)
    (target / "admin-key.txt").write_text(key + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        make(Path(__file__).with_name(sys.argv[1]), Path(folder))
