"""The speed cases that are live cameras, through MediaMTX."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import av
import numpy as np

from benchmarks import speed_clips as clips
from benchmarks.figures import Measurement
from harness.datasets import KTH_FPS
from harness.rtsp import MediaMTX, Publisher
from harness.service import Service

SETTLING_S = 10  # after the last camera is online
LEARNING_S = 20  # more, for the gate to see two rare key frames, or to learn the weather
WATCHED_S = 30
STAGGER_S = 1.4  # between publishers, so that not all walkers cross at once
SAME_WALK_S = 0.3  # by which a camera's walk may be shorter than the same file's as an upload
SEAM_S = 1.0  # where a clip loops the whole picture jumps, which delays a walk that begins there
LAST_EVENT_S = 2.0
PROMPT_PEOPLE = ("01", "02", "04", "06")


class Feed(NamedTuple):
    clip: Path
    url: str
    publisher: Publisher
    cameras: list[str]

    def moments(self, clip_s: float, since: float, until: float) -> list[float]:
        """The Unix times at which a moment of the looping clip was played."""
        played = np.arange(self.publisher.began_at + clip_s, until, self.publisher.duration_s)
        return played[played >= since].tolist()


def empty_camera(service: Service) -> Iterator[Measurement]:
    yield _against_decoding("trembling", service, clips.empty(), 0.15)
    yield _against_decoding("still", service, clips.still(), 0.15)


def idle_camera(service: Service) -> Iterator[Measurement]:
    for name, clip in clips.idle_scenes().items():
        yield _against_decoding(name, service, clip, 0.5, LEARNING_S)


def _against_decoding(name: str, service: Service, clip: Path, target: float, learning_s: int = 0) -> Measurement:
    with _watching(service, [(clip, 1)]) as (feed,), av.open(feed.url, options={"rtsp_transport": "tcp"}) as container:
        container.streams.video[0].codec_context.thread_count = 1
        frames = container.decode(video=0)
        sum(1 for _ in islice(frames, (2 + learning_s) * KTH_FPS))  # also those that were read ahead to open the stream
        before = np.array([service.cpu_s(), time.thread_time()])
        count = sum(1 for _ in islice(frames, WATCHED_S * KTH_FPS))
        ours_ms, decode_ms = 1000 * ([service.cpu_s(), time.thread_time()] - before) / count
        status = service.camera(feed.cameras[0])
        assert (status["people"], status["dropped_frames"], round(status["fps"] / KTH_FPS, 1)) == (0, 0, 1), status
    detail = f"{ours_ms:.2f} against {decode_ms:.2f} ms of CPU a frame"
    return Measurement(f"720p, an empty scene, {name}, live", ours_ms / decode_ms, "× decode", detail, at_most=target)


def busy_cameras(service: Service) -> Iterator[Measurement]:
    yield from _capacity("20 busy 720p cameras", service, [(clips.enlarged("720p"), 5)] * 4, 60)


def many_cameras(service: Service) -> Iterator[Measurement]:
    plan = [(clips.empty(), 31)] * 4 + [(clips.enlarged("720p"), 1)] * 4
    yield from _capacity("128 cameras, 4 of them busy", service, plan, 15)


def promptness(service: Service) -> Iterator[Measurement]:
    messages, delays_s = service.listen(), []
    with _watching(service, [(clips.with_pause(person), 1) for person in PROMPT_PEOPLE]) as feeds:
        since, until = _watch()
    for person, feed in zip(PROMPT_PEOPLE, feeds, strict=True):
        events = [each for each in messages if each["type"] == "walk" and each["camera"] in feed.cameras]
        for each in clips.passes(person):
            lasts_s = (each.last_frame - each.first_frame) / KTH_FPS
            for left in feed.moments((each.last_frame - 1) / KTH_FPS, since, until):
                (event,) = [event for event in events if left - lasts_s - SAME_WALK_S < _began(event) < left]
                assert event["candidates"][0]["subject"] == person, event
                delays_s.append(event["arrived"] - left)
    detail = f"{len(delays_s)} walks; median {np.median(delays_s):+.2f} s, worst {max(delays_s):+.2f} s"
    yield Measurement(
        "from leaving to the event, 95th percentile", np.percentile(delays_s, 95), "s", detail, at_most=0.5
    )


def _capacity(case: str, service: Service, plan: Sequence[tuple[Path, int]], max_mb: float) -> Iterator[Measurement]:
    uploaded = {clip: service.identify(clip)["walks"] for clip, _ in plan}
    memory_before_mb = _memory_mb(service)
    with _watching(service, plan) as feeds:
        cameras = [camera for feed in feeds for camera in feed.cameras]
        busy = [camera for feed in feeds if uploaded[feed.clip] for camera in feed.cameras]
        groups = (busy, sorted(set(cameras) - set(busy)))
        lost_before, cpu_before_s = [_lost_frames(service, group) for group in groups], service.cpu_s()
        since, until = _watch()
        cores = (service.cpu_s() - cpu_before_s) / (time.time() - since)
        lost, idle_lost = np.subtract([_lost_frames(service, group) for group in groups], lost_before).tolist()
        added_mb = (_memory_mb(service) - memory_before_mb) / len(cameras)
        whole = [
            any(_is_same_walk(event, walk, began) for event in events)
            for feed in feeds
            for events in (service.events(camera=camera) for camera in feed.cameras)
            for walk in uploaded[feed.clip]
            for began in feed.moments(walk["start_s"], since, until - walk["end_s"] + walk["start_s"])
        ]
    assert whole
    detail = f"the service used {cores:.2f} cores; idle cameras shed {idle_lost}"
    yield Measurement(f"{case}: frames that busy cameras dropped", lost, "", detail, at_most=0)
    yield Measurement(f"{case}: walks lost or shortened", whole.count(False), f"of {len(whole)}", at_most=0)
    yield Measurement(f"{case}: memory for each", added_mb, "MB", "proportional set size", at_most=max_mb)


@contextmanager
def _watching(service: Service, plan: Sequence[tuple[Path, int]]) -> Iterator[list[Feed]]:
    """Publishes each clip, and points that number of cameras at it."""
    with ExitStack() as stack:
        server = stack.enter_context(MediaMTX(Path(stack.enter_context(TemporaryDirectory()))))
        feeds = []
        for number, (clip, count) in enumerate(plan):
            url, names = server.url(str(number)), [f"{server.port}-{number}-{each}" for each in range(count)]
            feeds.append(Feed(clip, url, stack.enter_context(Publisher(clip, url)), names))
            time.sleep(STAGGER_S)
            for camera in names:
                service.add_camera(camera, url)
                stack.callback(service.http.delete, f"/admin/cameras/{camera}")
        for camera in (camera for feed in feeds for camera in feed.cameras):
            service.await_state(camera, "online", 60)
        time.sleep(SETTLING_S)
        yield feeds


def _watch() -> tuple[float, float]:
    since = time.time()
    time.sleep(WATCHED_S + LAST_EVENT_S)
    return since, since + WATCHED_S


def _began(event: Any) -> float:
    return datetime.fromisoformat(event["time"]).timestamp()


def _is_same_walk(event: Any, walk: Any, began: float) -> bool:
    shorter_s = (walk["end_s"] - walk["start_s"]) - (event["end_s"] - event["start_s"])
    is_whole = shorter_s <= SAME_WALK_S or walk["start_s"] < SEAM_S
    return bool(event["subject"] == walk["subject"] and abs(_began(event) - began) < 1 and is_whole)


def _lost_frames(service: Service, cameras: list[str]) -> int:
    return sum(each["dropped_frames"] + each["idle_frames_shed"] for each in map(service.camera, cameras))


def _memory_mb(service: Service) -> float:
    return sum(each.memory_full_info().pss for each in service.processes()) / 2**20
