"""What each false-accept rate costs a site, from its own enrolled walks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitwatch.gait.signature import View
from gaitwatch.recognition.calibration import MAX_PEOPLE, MAX_WALKS
from gaitwatch.recognition.decision import Basis
from gaitwatch.recognition.recogniser import DIGITS, FINAL_SHARE, Recogniser
from gaitwatch.recognition.templates import Templates, similarity

FARS = (0.1, 0.03, 0.01, 0.003, 0.001, 0.0001, 0.00001)
CONFUSABLE_CHANCE = 0.01
MAX_PAIRS = 20
ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class OperatingPoint:
    task: Literal["verify", "identify"]
    view: View
    far: float
    threshold: float
    basis: Basis
    misses: float | None  # None until a subject has two walks of this view


def operating_points(recogniser: Recogniser) -> list[OperatingPoint]:
    points = []
    sample = list(recogniser.subjects.values())[:: len(recogniser.subjects) // MAX_PEOPLE + 1]
    for view in View:
        groups = [own for walks in sample if (own := [walk for walk in walks if walk.view is view])]
        if not groups:
            continue
        genuine = np.array(
            [
                Templates.of({"": [other for other in own if other is not walk]}).scores(walk)[0]
                for own in groups
                for walk in own[-MAX_WALKS:]
                if len(own) > 1
            ]
        )
        comparisons = np.count_nonzero(recogniser.templates.comparable(groups[0][0]))
        tasks: dict[Literal["verify", "identify"], float] = {"verify": 1.0, "identify": FINAL_SHARE / int(comparisons)}
        for task, share in tasks.items():
            for far in (far for far in FARS if far >= recogniser.calibration.lowest_far):
                threshold, basis = recogniser.calibration.threshold(far * share, view)
                misses = float(np.mean(genuine < threshold)) if len(genuine) else None
                points.append(OperatingPoint(task, view, far, round(threshold, DIGITS), basis, misses))
    return points


def confusable_pairs(recogniser: Recogniser) -> list[tuple[str, str, float]]:
    """The most alike subjects, among those who would pass as each other in a verification at 1%."""
    templates, pairs = recogniser.templates, {}
    threshold = min(recogniser.calibration.threshold(CONFUSABLE_CHANCE, view).score for view in View)
    for start in range(0, len(templates), ROWS_AT_ONCE):
        cosines = np.triu(templates.vectors[start : start + ROWS_AT_ONCE] @ templates.vectors[start:].T + 1, 1) - 1
        for row, column in enumerate(cosines.argmax(axis=1)):
            first, second = sorted(templates.owners[[start + row, start + column]])
            if first != second and (score := float(similarity(cosines[row, column]))) >= threshold:
                pairs[first, second] = round(score, DIGITS)
    return sorted(((*pair, score) for pair, score in pairs.items()), key=lambda pair: -pair[2])[:MAX_PAIRS]
