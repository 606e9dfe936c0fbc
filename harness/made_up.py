"""Signatures drawn from the population's statistics, for tests of the arithmetic alone."""

from functools import cache

import numpy as np

from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.recognition.occasions import LabelledWalk, occasions
from gaitwatch.recognition.recogniser import Recogniser

STATISTICS = population_model().statistics
FAULTY = np.linalg.qr(STATISTICS.distortions[:, :8])[0]  # left out, since this is sound footage
UNWHITENER = (np.eye(len(FAULTY)) - FAULTY @ FAULTY.T) @ np.linalg.inv(STATISTICS.whitener)
# Far fewer ways to differ than there are features, as among real people, whose similarities spread by about 0.09.
BUILD = np.sqrt(STATISTICS.between) * (np.arange(len(UNWHITENER)) < 120) * 1.6


@cache
def _normal(*seed):
    return np.random.default_rng(seed).normal(size=len(BUILD))


def signature(person, take=0, day=0, camera=0, change=0.5):
    """`change` is how much a day alters a person."""
    offset = BUILD * _normal(1, person) + change * _normal(2, person, day) + 0.35 * _normal(3, person, day, take)
    offset = offset + 0.45 * _normal(4, camera)
    return Signature(np.float32([[0, *(STATISTICS.means[0] + offset @ UNWHITENER)]]))


def walks(person, source=None, takes=3, **how):
    return [LabelledWalk(signature(person, take, **how), source) for take in range(takes)]


def fitted(people, others=None, projection="elda"):
    def grouped(some):
        return {key: occasions(own, STATISTICS) for key, own in some.items()}

    return Recogniser.fit(grouped(people), grouped(others or {}), projection)


def gallery(size, source=None, **how):
    return {f"{person:03d}": walks(person, source, **how) for person in range(size)}
