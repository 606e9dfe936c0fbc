"""What teaching gains, on KTH's d4 as a live camera: python -m benchmarks.teaching [--strangers N]

People are enrolled on d1 only. The camera plays everyone's first two passes, each subject's events are assigned to
them, and it then plays the last two. A pass that gives no event counts as a miss. It runs in real time: 8 minutes.
"""

import argparse
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy import print_markdown
from gaitwatch.client import Client
from gaitwatch.errors import ConflictError
from gaitwatch.video.clip import clip_frames
from harness.datasets import KTH_FPS, Pass, ffmpeg, kth_passes
from harness.footage import people
from harness.service import KEY, Service, wait_for

CAMERA = "hall"
LEAD_IN_S = 2  # of the empty scene, which a live camera would have seen before the person comes
TAIL_FRAMES = 10

Seen = dict[Pass, list[dict]]  # each pass's events


def play(service: Service, passes: Sequence[Pass]) -> Seen:
    """One person's consecutive passes, with all that lies between them."""
    frames = [frame.to_bgr() for frame in clip_frames(passes[0].recording)]
    empty = np.median(frames[::5], axis=0).astype(np.uint8)
    first = passes[0].first_frame - 1
    shown = [empty] * LEAD_IN_S * KTH_FPS + frames[first : passes[-1].last_frame + TAIL_FRAMES]
    raw = service.media / "frames.bgr"
    raw.write_bytes(np.array(shown).tobytes())
    name = f"{passes[0].person}-{passes[0].number}.mp4"
    form = ("-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{empty.shape[1]}x{empty.shape[0]}", "-r", KTH_FPS)
    ffmpeg(*form, "-i", raw, "-pix_fmt", "yuv420p", "-qp", 10, "-g", KTH_FPS, service.media / name)

    after = max((event["id"] for event in service.events()), default=0)
    service.http.patch(f"/admin/cameras/{CAMERA}", json={"url": name, "paused": False}).raise_for_status()
    wait_for(lambda: "played to its end" in (service.camera(CAMERA)["error"] or ""), 120)
    seen: Seen = {each: [] for each in passes}
    for event in service.events(after=after):
        frame = first + ((event["start_s"] + event["end_s"]) / 2 - LEAD_IN_S) * KTH_FPS
        nearest = min(passes, key=lambda each: abs((each.first_frame + each.last_frame) / 2 - frame))
        seen[nearest].append(event)
    return seen


def play_round(service: Service, numbers: tuple[int, int]) -> Seen:
    passes = [each for each in kth_passes() if each.scenario == "d4" and each.number in numbers]
    seen: Seen = {}
    for person in sorted({each.person for each in passes}):
        seen |= play(service, [each for each in passes if each.person == person])
    return seen


def teach(client: Client, seen: Seen, subjects: Sequence[str]) -> None:
    """As an admin who knows them all would, overruling the service if it objects."""
    for person in subjects:
        own = [event["id"] for each, events in seen.items() if each.person == person for event in events]
        try:
            if own:
                client.teach(person, own)
        except ConflictError as refusal:
            print(f"{person}: {refusal}")
            client.teach(person, own, force=True)


def tally(seen: Seen, subjects: Sequence[str]) -> list[str]:
    names = {each: {event["subject"] for event in events} - {None} for each, events in seen.items()}
    own = [each for each in seen if each.person in subjects]
    strangers = [each for each in seen if each.person not in subjects]
    named = sum(names[each] == {each.person} for each in own)
    return [
        f"{named} of {len(own)} ({named / len(own):.0%})",
        str(sum(bool(names[each] - {each.person}) for each in own)),
        str(sum(not seen[each] for each in own)),
        f"{sum(bool(names[each]) for each in strangers)} of {len(strangers)}",
    ]


def print_misses(seen: Seen, subjects: Sequence[str]) -> None:
    for each, events in seen.items():
        if each.person in subjects and not any(event["subject"] for event in events):
            scores = [f"{event['score']} of {event['threshold']}, cycles: {event['cycles']}" for event in events]
            print(f"Missed {each.person}, pass {each.number}: {'; '.join(scores) or 'no walk'}")


def print_grouping(client: Client, seen: Seen, subjects: Sequence[str]) -> None:
    person_of = {event["id"]: each.person for each, events in seen.items() for event in events}
    groups = client.unnamed_walks().groups
    members = [[person_of[event.id] for event in group.events] for group in groups]
    everyone = [person for group in members for person in group]
    joined = [one == other for group in members for one, other in combinations(group, 2)]
    possible = sum(one == other for one, other in combinations(everyone, 2))
    leads = [
        own[0] in [lead.subject for lead in group.combined.candidates]
        for own, group in zip(members, groups, strict=True)
        if own[0] in subjects
    ]
    print(f"{len(everyone)} unnamed walks in {len(groups)} groups.", end=" ")
    print(f"Pairs joined: {sum(joined)} of one person's {possible}, and {joined.count(False)} of two people's.")
    print(f"The right subject is among the leads of {sum(leads)} of their {len(leads)} groups.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strangers", type=int, default=0, help="people, drawn with a seed, who are never enrolled")
    options = parser.parse_args()
    known = people("kth", "d1_*")
    subjects = sorted(np.random.default_rng(0).permutation(sorted(known)).tolist()[options.strangers :])
    with TemporaryDirectory() as folder, Service(Path(folder)) as service, Client(service.address, KEY) as client:
        for person in subjects:
            service.enrol(person, *(clip.path for clip in known[person]), source="d1", force=True)
        service.add_camera(CAMERA, "none.mp4", keep_unknown_h=1, paused=True)
        before = play_round(service, (1, 2))
        print_grouping(client, before, subjects)
        teach(client, before, subjects)
        after = play_round(service, (3, 4))
    print_misses(after, subjects)
    headings = ["passes", "named", "misnamed", "no walk", "strangers named"]
    print_markdown(headings, [["1–2, untaught", *tally(before, subjects)], ["3–4, taught", *tally(after, subjects)]])


if __name__ == "__main__":
    main()
