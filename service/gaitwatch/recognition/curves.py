"""What each false-accept rate costs a site, from its own enrolled walks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from gaitwatch.embedding.views import View
from gaitwatch.recognition.calibration import MEASURED_EXCEEDANCES, in_any
from gaitwatch.recognition.decision import Basis, OperatingPoint
from gaitwatch.recognition.occasions import Occasion, Sample
from gaitwatch.recognition.recogniser import DIGITS, FINAL_SHARE, Recogniser
from gaitwatch.recognition.scoring import Scorer, subsample
from gaitwatch.recognition.space import Space

FARS = (0.1, 0.03, 0.01, 0.003, 0.001, 0.0001, 0.00001)
CONFUSABLE_CHANCE = 0.01
MAX_PAIRS = 20
SAMPLED_SUBJECTS = 200
SAMPLED_WALKS = 8
ROWS_AT_ONCE = 1000

Task = Literal["verify", "identify"]


class OwnScores(NamedTuple):
    """One enrolled walk against its subject's others. None where there are none to compare with."""

    source: str | None
    view: View
    same_day: float | None  # against the rest of its occasion
    other_day: float | None  # against the occasions of other days or named sources


def own_scores(recogniser: Recogniser) -> list[OwnScores]:
    """Each half of the subjects is scored in a space that only the other half has fitted."""
    people = list(subsample(recogniser.subjects, SAMPLED_SUBJECTS).values())
    scorer = recogniser.scorer
    found: list[OwnScores] = []
    for half, training_half in ((people[::2], people[1::2]), (people[1::2], people[::2])):
        if half:
            held_out = replace(scorer, space=Space.fit(training_half, scorer.centres, scorer.statistics))
            found += (scores for own in half for scores in _left_out(held_out, own))
    return found


def comparison_chance(recogniser: Recogniser, task: Task, far: float) -> float:
    """What `far` leaves for each subject."""
    return far if task == "verify" else float(in_any(far * FINAL_SHARE, 1 / max(len(recogniser.subjects), 1)))


def miss_rate(recogniser: Recogniser, scores: Sequence[float], task: Task, far: float) -> float | None:
    threshold = recogniser.scorer.tail.threshold(comparison_chance(recogniser, task, far))
    return float(np.mean(np.array(scores) < threshold)) if scores else None


def operating_points(recogniser: Recogniser, own: Sequence[OwnScores]) -> Iterator[OperatingPoint]:
    tasks: tuple[Task, ...] = ("verify", "identify")
    for view in (view for view in View if any(each.view is view for each in own)):
        scores = [each.same_day for each in own if each.view is view and each.same_day is not None]
        impostors = sum(spreads.at(view.usual_deg)[1].sum() for spreads in recogniser.scorer.spreads.values())
        for task in tasks:
            for far in (far for far in FARS if far >= recogniser.lowest_far):
                chance = comparison_chance(recogniser, task, far)
                threshold = round(float(recogniser.scorer.tail.threshold(chance)), DIGITS)
                basis = Basis.MEASURED if chance * impostors >= MEASURED_EXCEEDANCES else Basis.EXTRAPOLATED
                misses = miss_rate(recogniser, scores, task, far)
                yield OperatingPoint(task, view, far, threshold, basis, misses, len(scores))


def confusable_pairs(recogniser: Recogniser) -> list[tuple[str, str, float]]:
    """Of the most alike subjects, those who would pass as each other in a verification at 1%."""
    scorer = recogniser.scorer
    rows = np.flatnonzero(recogniser.scorer.templates.enrolled)
    vectors = np.concatenate(scorer.templates.blocks)[rows]
    owners = scorer.templates.owners[rows]
    codes = scorer.templates.rows["owner"][rows]
    nearest: list[tuple[float, str, str]] = []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        cosines = np.where(codes[some, None] == codes[start:], -1, vectors[some] @ vectors[start:].T)
        nearest += zip(cosines.max(axis=1), owners[some], owners[start:][cosines.argmax(axis=1)], strict=True)
    ranked = [(one, other) for _, one, other in sorted(nearest, reverse=True) if one != other]
    likeliest = dict.fromkeys((min(pair), max(pair)) for pair in ranked)
    pairs = []
    for first, second in list(likeliest)[: 3 * MAX_PAIRS]:
        theirs = recogniser.subjects[second]
        score = max(
            scorer.likeness(Sample(each.mean[None], each.view_deg), each.source, theirs) or 0
            for each in recogniser.subjects[first]
        )
        if score >= scorer.tail.threshold(CONFUSABLE_CHANCE):
            pairs.append((first, second, round(score, DIGITS)))
    return sorted(pairs, key=lambda pair: -pair[2])[:MAX_PAIRS]


def _left_out(scorer: Scorer, occasions: Sequence[Occasion]) -> Iterator[OwnScores]:
    places = [(occasion, index) for occasion in occasions for index in range(len(occasion.samples))]
    step = (len(places) - 1) // SAMPLED_WALKS + 1
    for occasion, index in places[::step]:
        sample = occasion.samples[index]
        source = occasion.source
        that_day = [each for each in occasions if each is not occasion and each.shares_day_with(occasion)]
        if len(occasion.samples) > 1:
            that_day.append(occasion.without(index))
        other_days = [each for each in occasions if not each.shares_day_with(occasion)]
        scores = (scorer.likeness(sample, source, some) if some else None for some in (that_day, other_days))
        yield OwnScores(source, View.at(sample.view_deg), *scores)
