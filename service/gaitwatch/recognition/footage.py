"""What footage alone, and not the walker, adds to a similarity.

Centring takes out a camera that many people have shown. These allowances cover what it leaves.
"""

import numpy as np

from gaitwatch.arrays import Floats, Labels
from gaitwatch.recognition.centres import SITE_WORTH_PEOPLE, Centre
from gaitwatch.recognition.templates import Templates

# Similarities of two people. The first two are for a centre that rests on nobody, and fade as people are enrolled.
ONE_CAMERA_SIMILARITY = 0.2  # from the camera's mean, and from a spread that few subjects cannot show
TWO_CAMERAS_SIMILARITY = 0.25  # from all that real people share and rendered ones lack
SAME_CROWD_SIMILARITY = 0.8  # for each person in both centres, times their weight in each
UNNAMED_CAMERA_SIMILARITY = 0.095  # without sources, one subject of many may have a camera to themselves
CENTRE_BIAS_SIMILARITY = 1.05  # for each unit that both lean away from their centre
LEAST_USUAL_CENTRE_BIAS = -0.3  # among few people it is far lower, only because each is much of their own centre
DISTORTION_SIMILARITY = 0.12  # at most
SHARED_DISTORTION_FROM = 1.0  # a mean product; a person's own build gives up to about this much
KNOWN_CAMERA_PEOPLE = 4.5  # five, at views that differ a little
GROSS_DIRECTIONS = 8  # the strongest of the distortions
GROSS_FROM = 27.0  # a mean square in those directions: 1 to 8 is usual, 20 from above


def from_few_people(templates: Templates, relations: Labels, centre: Centre, trust: float) -> Floats:
    """For each template: what comes of centres that rest on few people. `trust` is what passers-by have added."""
    people = templates.rows["centre_people"]
    same = ONE_CAMERA_SIMILARITY / (1 + people)
    unnamed = UNNAMED_CAMERA_SIMILARITY * people / (people + SITE_WORTH_PEOPLE)
    # Two sources' centres often hold the same people, whose absence then makes a walk and a template alike.
    same_crowd = SAME_CROWD_SIMILARITY * centre.people / (centre.people + SITE_WORTH_PEOPLE) ** 2
    other = TWO_CAMERAS_SIMILARITY / (1 + people) ** 2 + same_crowd
    by_relation = (same, (1 - trust) * other, same + (1 - trust) * unnamed)
    return np.asarray(np.choose(relations, by_relation))


def from_shared_distortion(templates: Templates, centre_bias: float, distortion: Floats, trust: float) -> Floats:
    """For each template: what comes of its differing from its centre in the same way as the walk."""
    theirs = templates.rows["centre_bias"]
    usual = max(float(np.median(theirs)), LEAST_USUAL_CENTRE_BIAS) if len(theirs) else 0.0
    biased = np.sqrt(np.maximum(theirs - usual, 0) * max(centre_bias - usual, 0))
    distorted = np.tanh(np.maximum(templates.distortions @ distortion / len(distortion) - SHARED_DISTORTION_FROM, 0))
    unexplained = 1 - trust * (templates.rows["centre_people"] >= KNOWN_CAMERA_PEOPLE)
    return np.asarray(unexplained * (CENTRE_BIAS_SIMILARITY * biased + DISTORTION_SIMILARITY * distorted))


def is_distorted(distortion: Floats) -> bool:
    return bool(np.mean(distortion[:GROSS_DIRECTIONS] ** 2) >= GROSS_FROM)
