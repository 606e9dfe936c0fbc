"""What footage alone, and not the walker, adds to a similarity.

Centring takes out a camera that many people have shown. These allowances cover what it leaves.
"""

import numpy as np

from gaitwatch.arrays import Floats, Labels
from gaitwatch.embedding.population import knot_weights
from gaitwatch.recognition.calibration import Relation
from gaitwatch.recognition.centres import SITE_WORTH_PEOPLE, Centre
from gaitwatch.recognition.templates import Templates

LONE_CAMERA_SIMILARITIES = np.array([0.2, 0.2, 0.33])  # by view: of two people, before anyone shows the camera's mean
LONE_UNNAMED_CAMERA_SIMILARITIES = np.array([0.08, 0.08, 0.33])  # the same, where it may also be another camera
UNNAMED_CAMERA_SIMILARITY = 0.085  # without sources, one subject may have a camera to themselves
UNMEASURED_SPREAD_SIMILARITY = 0.11  # poor footage makes strangers spread wider, which one subject cannot show
OTHER_DAY_SIMILARITY = 0.3  # of one person's walks
CENTRE_BIAS_SIMILARITY = 0.75  # for each unit that both lean away from their centre
LEAST_USUAL_CENTRE_BIAS = -0.3  # among few people it is far lower, only because each is much of their own centre
DISTORTION_SIMILARITY = 0.3  # at most
SHARED_DISTORTION_FROM = 1.0  # a mean product; a person's own build gives up to about this much
KNOWN_CAMERA_PEOPLE = 4.5  # five, at views that differ a little
GROSS_DIRECTIONS = 8  # the strongest of the distortions
GROSS_FROM = 27.0  # a mean square in those directions: 1 to 8 is usual, 20 from above


def from_few_people(templates: Templates, relations: Labels, view_deg: float, centre: Centre, trust: float) -> Floats:
    """For each template: what comes of centres that rest on few people. `trust` is what passers-by have added."""
    named, unnamed = np.array([LONE_CAMERA_SIMILARITIES, LONE_UNNAMED_CAMERA_SIMILARITIES]) @ knot_weights(view_deg)
    lone_camera = np.where(relations == Relation.UNKNOWN, unnamed, named) / (1 + templates.rows["centre_people"]) ** 2
    # Two sources' centres often hold the same people, whose absence then makes a walk and a template alike.
    same_crowd = OTHER_DAY_SIMILARITY * centre.people / (centre.people + SITE_WORTH_PEOPLE) ** 2
    unlearned = lone_camera + (relations == Relation.OTHER) * same_crowd
    # Among very few people, `lone_camera` allows for that already.
    among_many = templates.rows["centre_people"] / (templates.rows["centre_people"] + SITE_WORTH_PEOPLE)
    unlearned += (relations == Relation.UNKNOWN) * UNNAMED_CAMERA_SIMILARITY * among_many
    # A camera's mean can be learned from passers-by. How alike it makes people takes enrolled ones.
    unmeasured = (relations != Relation.OTHER) * UNMEASURED_SPREAD_SIMILARITY / (1 + templates.rows["centre_people"])
    return np.asarray((1 - trust) * unlearned + unmeasured)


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
