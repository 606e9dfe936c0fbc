"""Decides on the walks of one clip."""

from collections.abc import Sequence

from gaitwatch.gait.observation import Observation
from gaitwatch.recognition.decision import Decision
from gaitwatch.recognition.recogniser import Recogniser


def identify_clip(recogniser: Recogniser, walks: Sequence[Observation], far: float, top: int) -> list[Decision]:
    return _one_name_each(walks, [recogniser.identify(walk.signature, far, top) for walk in walks])


def verify_clip(recogniser: Recogniser, walks: Sequence[Observation], key: str, far: float) -> list[Decision]:
    """The walks share the FAR, so that sending more of them buys no extra chances."""
    return _one_name_each(walks, [recogniser.verify(walk.signature, key, far, len(walks)) for walk in walks])


def _one_name_each(walks: Sequence[Observation], decisions: list[Decision]) -> list[Decision]:
    holders: dict[str, list[Observation]] = {}
    for index in sorted(range(len(walks)), key=lambda index: -(decisions[index].score or 0)):
        if subject := decisions[index].subject:
            if any(walks[index].seconds_beside(holder) for holder in holders.setdefault(subject, [])):
                decisions[index] = decisions[index].yielded()
            else:
                holders[subject].append(walks[index])
    return decisions
