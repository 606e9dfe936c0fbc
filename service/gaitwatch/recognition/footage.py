"""What footage alone, and not the walker, adds to a similarity.

Centring takes out a camera that many people have shown. These allowances cover what it leaves.
"""

import numpy as np

from gaitwatch.arrays import Flags, Floats
from gaitwatch.gait.population import knot_weights
from gaitwatch.recognition.centres import SITE_WORTH_PEOPLE
from gaitwatch.recognition.templates import Templates

LONE_CAMERA_SIMILARITIES = np.array([0.2, 0.2, 0.33])  # by view: of two people, before anyone shows the camera's mean
OTHER_DAY_SIMILARITY = 0.3  # of one person's walks
ESTRANGEMENT_SIMILARITY = 0.75  # for each unit that both lean away from their centre
LEAST_USUAL_ESTRANGEMENT = -0.1  # among few people it is far lower, only because each is much of their own centre
DISTORTION_SIMILARITY = 0.3  # at most
SHARED_DISTORTION_FROM = 1.0  # a mean product; a person's own build gives up to about this much
GROSS_DIRECTIONS, GROSS_FROM = 8, 24.0  # a mean square in the strongest directions; sound footage has 1 to 8


def from_few_people(templates: Templates, other_source: Flags, view_deg: float, people: float) -> Floats:
    """For each template: what comes of centres that rest on few people. `people` are behind the walk's own."""
    lone_camera = knot_weights(view_deg) @ LONE_CAMERA_SIMILARITIES / (1 + templates.rows["company"]) ** 2
    # Two sources' centres often hold the same people, whose absence then makes a walk and a template alike.
    same_crowd = OTHER_DAY_SIMILARITY * people / (people + SITE_WORTH_PEOPLE) ** 2
    return np.asarray(lone_camera + other_source * same_crowd)


def from_shared_oddity(templates: Templates, estrangement: float, distortion: Floats) -> Floats:
    """For each template: what comes of its differing from its centre in the same way as the walk."""
    usual = (
        max(float(np.median(templates.rows["estrangement"])), LEAST_USUAL_ESTRANGEMENT) if len(templates.rows) else 0
    )
    estranged = np.sqrt(np.maximum(templates.rows["estrangement"] - usual, 0) * max(estrangement - usual, 0))
    distorted = np.tanh(np.maximum(templates.distortions @ distortion / len(distortion) - SHARED_DISTORTION_FROM, 0))
    return np.asarray(ESTRANGEMENT_SIMILARITY * estranged + DISTORTION_SIMILARITY * distorted)


def is_distorted(distortion: Floats) -> bool:
    return bool(np.mean(distortion[:GROSS_DIRECTIONS] ** 2) >= GROSS_FROM)
