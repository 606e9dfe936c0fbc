"""What each false-accept rate costs a site, from its own enrolled walks."""

from dataclasses import replace
from typing import Literal

import numpy as np

from gaitwatch.gait.views import View
from gaitwatch.recognition.calibration import MAX_WALKS
from gaitwatch.recognition.decision import OperatingPoint
from gaitwatch.recognition.recogniser import DIGITS, FINAL_SHARE, Recogniser
from gaitwatch.recognition.templates import Templates

FARS = (0.1, 0.03, 0.01, 0.003, 0.001, 0.0001, 0.00001)
CONFUSABLE_CHANCE = 0.01
MAX_PAIRS = 20
SAMPLED_SUBJECTS = 300
ROWS_AT_ONCE = 1000


def operating_points(recogniser: Recogniser) -> list[OperatingPoint]:
    points = []
    keys = list(recogniser.subjects)
    sample = {key: recogniser.subjects[key] for key in keys[:: len(keys) // SAMPLED_SUBJECTS + 1]}
    sampled = replace(recogniser, templates=Templates.of(sample)) if len(sample) < len(keys) else recogniser
    for view in View:
        seen = [(key, walk) for key, walks in sample.items() for walk in walks[-MAX_WALKS:] if walk.view is view]
        if not seen:
            continue
        scores = (sampled.own_score(key, walk, sample[key]) for key, walk in seen)
        genuine = np.array([score for score in scores if score is not None])
        comparisons = np.count_nonzero(recogniser.templates.enrolled & recogniser.templates.comparable(seen[0][1]))
        tasks: dict[Literal["verify", "identify"], float] = {"verify": 1.0, "identify": FINAL_SHARE / int(comparisons)}
        for task, share in tasks.items():
            for far in (far for far in FARS if far >= recogniser.calibration.lowest_far):
                threshold, basis = recogniser.calibration.threshold(far * share, view)
                misses = float(np.mean(genuine < threshold)) if len(genuine) else None
                points.append(OperatingPoint(task, view, far, round(threshold, DIGITS), basis, misses))
    return points


def confusable_pairs(recogniser: Recogniser) -> list[tuple[str, str, float]]:
    """Of the most alike subjects, those who would pass as each other in a verification at 1%."""
    templates, nearest = recogniser.templates, []
    for start in range(0, len(templates), ROWS_AT_ONCE):
        cosines = np.triu(templates.vectors[start : start + ROWS_AT_ONCE] @ templates.vectors[start:].T, 1)
        nearest += [(cosines[row, column], start + row, start + column) for row, column in enumerate(cosines.argmax(1))]
    pairs = []
    for _, one, other in sorted(nearest, reverse=True)[: 3 * MAX_PAIRS]:
        first, second = templates.owners[[one, other]]
        if first != second and templates.enrolled[[one, other]].all():
            rest = templates.without(first)
            score = float(rest.scores(templates.vectors[one])[rest.owners == second].max())
            if score >= recogniser.calibration.threshold(CONFUSABLE_CHANCE, list(View)[templates.views[one]]).score:
                pairs.append((first, second, round(score, DIGITS)))
    return sorted(pairs, key=lambda pair: -pair[2])[:MAX_PAIRS]
