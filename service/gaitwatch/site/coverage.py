"""What is left to teach: who is covered on each camera, and the share of its walks that were named."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, time, timedelta, tzinfo

from gaitwatch.schema.teaching import TAUGHT_WALKS, CameraCoverage, Coverage, DayCounts
from gaitwatch.site.gallery import GallerySnapshot
from gaitwatch.storage.events import EventStore


def coverage(
    snapshot: GallerySnapshot, events: EventStore, cameras: Iterable[str], days: int, zone: tzinfo
) -> Coverage:
    """Of the last `days` in this time zone, with today."""
    first = datetime.now(zone).date() - timedelta(days - 1)
    counts = events.daily_counts(datetime.combine(first, time(), zone).timestamp())
    covered: Counter[str | None] = Counter()
    for key in snapshot.identities:
        sources = Counter(walk.source for walk in snapshot.people[key].walks.values())
        covered.update(source for source, walks in sources.items() if walks >= TAUGHT_WALKS)

    def on_day(camera: str, number: int) -> DayCounts:
        walks, named = counts.get((camera, number), (0, 0))
        return DayCounts(day=first + timedelta(number), walks=walks, named=named)

    return Coverage(
        subjects=len(snapshot.identities),
        cameras=[
            CameraCoverage(camera=camera, covered=covered[camera], days=[on_day(camera, day) for day in range(days)])
            for camera in cameras
        ],
    )
