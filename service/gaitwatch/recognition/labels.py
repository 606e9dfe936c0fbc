"""Checks the label on walks that are about to be enrolled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitwatch.embedding.signature import Signature
from gaitwatch.pipeline.observation import Observation
from gaitwatch.recognition.occasions import SAME_VIEW_DEG, LabelledWalk, Sample, cosine, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import Scored

LIKELY_FAR = 0.01
SURE_CHANCE = 2e-4
SURE_SCORE = 5.5  # the score is above what two people in the same coat reach
MISFIT_CHANCE = 0.3  # a walk that is no more like its subject than this share of strangers are
# Two tracks show two people if their cosine is below the first, plus 1 for each so many levels between their colours.
OTHER_PERSON_COSINE = 0.1
COLOUR_LEVELS = 150
MAX_OTHER_PERSON_COSINE = 0.55


class OtherMatch(NamedTuple):
    """Someone else whom a walk matches."""

    key: str
    is_sure: bool


def other_matches(
    recogniser: Recogniser, key: str | None, walks: Sequence[Signature], source: str | None
) -> list[OtherMatch | None]:
    """For each of one person's walks: someone else whom it matches, and better than it does the person `key`."""
    scored = [recogniser.score(walk, source) for walk in walks]
    templates = recogniser.scorer.templates
    own = templates.of_person(key or "")
    far = max(LIKELY_FAR, recogniser.lowest_far)
    sure = max(SURE_SCORE, float(recogniser.scorer.tail.threshold(SURE_CHANCE / max(recogniser.people, 1))))

    def among_others(some: Sequence[Scored]) -> OtherMatch | None:
        other = recogniser.decide(some, templates.present & ~own, far, share=1, top=1)
        if not other.subject or other.score is None:
            return None
        theirs = recogniser.decide(some, own, far, share=1, top=1).score
        return OtherMatch(other.subject, other.score >= sure) if theirs is None or theirs < other.score else None

    together = among_others(scored) if len(scored) > 1 else None
    if together and together.is_sure:
        return [together] * len(scored)
    return [among_others([walk]) for walk in scored]


def is_misfit(recogniser: Recogniser, walk: LabelledWalk, others: Sequence[LabelledWalk]) -> bool:
    """Against the same person's `others`, if any has a comparable view."""
    scorer = recogniser.scorer
    sample = Sample.of(walk.signature, scorer.statistics)
    score = scorer.likeness(sample, walk.source, occasions(others, scorer.statistics)) if others else None
    return score is not None and bool(score < scorer.tail.threshold(MISFIT_CHANCE))


def stray_track(walks: Sequence[Observation]) -> int | None:
    """Of one clip's tracks, one that shows another person than half of the rest or more."""
    tracks: dict[int, list[Observation]] = {}
    for walk in walks:
        tracks.setdefault(walk.track, []).append(walk)
    for number, own in reversed(tracks.items()):
        verdicts = [_are_two_people(own, theirs) for other, theirs in tracks.items() if other != number]
        if verdicts and np.mean(verdicts) >= 0.5:
            return number
    return None


def _are_two_people(one: Sequence[Observation], other: Sequence[Observation]) -> bool:
    """Within a clip, clothes stay the same. So their colours count, and so does all that they do to an outline."""
    if abs(one[0].signature.view_deg - other[0].signature.view_deg) > SAME_VIEW_DEG:
        return False
    means = (np.concatenate([walk.signature.features for walk in track]).mean(axis=0) for track in (one, other))
    levels = max(
        (abs(ours - theirs) for ours, theirs in zip(one[0].colours, other[0].colours, strict=False)), default=0
    )
    return cosine(*means) < min(OTHER_PERSON_COSINE + levels / COLOUR_LEVELS, MAX_OTHER_PERSON_COSINE)
