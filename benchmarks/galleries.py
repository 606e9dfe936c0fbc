"""Large sites of rendered people and made-up events, for cost alone."""

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice

from gaitwatch.cameras.messages import new_walk_id
from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.pipeline.observation import Observation, Outlines
from gaitwatch.recognition.decision import Decision, Doubt, RankedCandidate
from gaitwatch.schema.events import Event
from gaitwatch.schema.fields import moment
from gaitwatch.storage.database import Database
from gaitwatch.storage.event_format import encode_event
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.preview_format import encode_preview
from gaitwatch.storage.subjects import NewWalk, SubjectStore
from gaitwatch.storage.tables import events, previews
from harness.datasets import REPOSITORY
from harness.site_parts import add_event
from models.recipes import walks

MATCH_EVERY = 10
EVENT_CAMERAS = 50
EVENT_SPAN_S = 29 * 86400
PASSERS_BY = 100


def people(shards: Iterable[int], days: int) -> list[list[Signature]]:
    found = []
    for seed in shards:
        for person in walks.MODELLED.shards(REPOSITORY / ".cache" / "population", [seed])[:, :days]:
            rows = population_model().embed(person["images"] / walks.LEVELS, person["timing"])
            found.append([Signature(row[None]) for row in rows])
    return found


def first_people(count: int, days: int) -> list[list[Signature]]:
    return people(range(-(-count // walks.PEOPLE_PER_SHARD)), days)[:count]


def enrol_all(database: Database, gallery: Sequence[Sequence[Signature]], walk: Observation) -> list[str]:
    """As `rendered 0` and so on, each walk with the outlines of `walk`. Returns their keys."""
    assert walk.outlines
    store, keys = SubjectStore(database), []
    for number, own in enumerate(gallery):
        copies = (
            replace(walk, signature=each, outlines=Outlines(walk.outlines.archive, os.urandom(32))) for each in own
        )
        keys.append(
            store.add_walks(f"rendered {number}", False, [NewWalk(each) for each in copies], "benchmark")[0].key
        )
    return keys


def add_events(database: Database, count: int, keys: Sequence[str], walk: Observation) -> None:
    """Spread over a month and many cameras. One in MATCH_EVERY is a match, with its preview."""
    began_at = time.time() - EVENT_SPAN_S
    candidates = [RankedCandidate(key, 0.5, 0.5) for key in keys[:5]]
    documents = [
        Event.decided(
            walk, Decision(doubt, 0.01, 0.01, 0.4, candidates=candidates), camera="@", time=moment(began_at), final=True
        )
        for doubt in (Doubt.BELOW_THRESHOLD, None)
    ]
    texts = [encode_event(document) for document in documents]

    def row(number: int) -> dict[str, object]:
        is_match, camera = number % MATCH_EVERY == 0, f"camera {number // MATCH_EVERY % EVENT_CAMERAS}"
        key = keys[number // MATCH_EVERY % len(keys)] if is_match else None
        text = texts[is_match].replace('"@"', f'"{camera}"').replace(keys[0], key or keys[0])
        facts = {"camera": camera, "subject_key": key, "decision": documents[is_match].decision.value, "walk": text}
        return facts | {"id": number, "time": began_at + EVENT_SPAN_S * number / count, "walk_id": new_walk_id()}

    stored_preview = encode_preview(walk.preview)
    numbers = iter(range(1, count + 1))
    while batch := list(islice(numbers, 50_000)):
        images = (
            (each, database.seal(previews.c.image, each, stored_preview)) for each in batch if each % MATCH_EVERY == 0
        )
        with database.write() as connection:
            connection.execute(events.insert(), [row(number) for number in batch])
            connection.execute(previews.insert(), [{"event_id": each, "image": image} for each, image in images])


def add_unnamed(database: Database, count: int, walk: Observation) -> list[int]:
    """Unnamed walks past one camera in the last hour, which wait to be taught. Returns their events' ids."""
    passers_by = first_people(walks.PEOPLE_PER_SHARD, 6)[-PASSERS_BY:]
    signatures = (each for own in cycle(passers_by) for each in own[3:])  # the first three days may be enrolled
    store = EventStore(database)
    began_at = time.time() - 3600
    return [
        add_event(store, replace(walk, signature=each, track=number), time=moment(began_at + number), kept_s=86400).id
        for number, each in enumerate(islice(signatures, count))
    ]
