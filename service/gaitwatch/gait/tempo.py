"""Notices video that plays too fast or too slowly: the steps are a walker's, and their rate is nobody's."""

from collections.abc import Sequence

import numpy as np

from gaitwatch.arrays import Image
from gaitwatch.gait import travel
from gaitwatch.gait.bounce import head_dips
from gaitwatch.gait.cycles import PERIODS_S, Rhythm, fit_rhythm
from gaitwatch.gait.reasons import Certainty, Fault, Reason
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.vision.silhouette import Silhouette

QUICK_PERIODS_S = np.geomspace(0.24, 0.62, 90)
SLOW_PERIODS_S = np.geomspace(1.36, 10.0, 120)  # from twice the shortest frontal cycle, which may be a step
MEAN_PERIOD_S = 1.12
SLOW_MOTION = (0.125, 0.25, 0.5)  # 240, 120 or 60 frames a second, played at 30
USUAL_SPEEDS = np.array([*SLOW_MOTION, 1 / 3, 1.5, 2, 3, 4])
# People's cycles differ by a tenth, so a speed that is seldom used must fit much better to be chosen.
SPEED_PRIORS = np.array([1, 1, 1, 0.05, 0.1, 1, 0.7, 1])
PERIOD_SPREAD = 0.1  # of the logarithm
MIN_CYCLE_FRAMES = 4.5  # just over two a step
PLAIN_FIT = 0.88  # of the legs' variance: only a view from the side gives this, and it leaves no doubt
MIN_FIT = 0.65
# Video is sped up by dropping frames unevenly, so the steps fit less well. The walker's speed is the second witness.
HURRIED_SPEED, FAIR_FIT, BETTER_FIT = 1.0, 0.45, 0.2
NOISY_DIP, MIN_DIP, PLAIN_DIP = 0.003, 0.005, 0.008  # heights
CLEARER_DIP, PLAINER_DIP = 1.5, 3.0  # times the dip at another rate
SLOWEST_HUMAN_S = 2.6  # a frail person's cycle may last this long, with short steps


def rhythm_at_any_speed(
    silhouettes: Sequence[Silhouette], canvases: Image, usual: Rhythm, settings: WalkSettings
) -> Rhythm:
    """`usual`, unless the steps clearly come at another rate.

    From an angle, the legs alone cannot tell a step from a cycle. The head can: it dips once a step from any side.
    """
    if usual.sideways and usual.fit >= PLAIN_FIT and usual.period_s not in (PERIODS_S[0], PERIODS_S[-1]):
        return usual
    times_s = travel.times(silhouettes)
    shortest_s = MIN_CYCLE_FRAMES * np.median(np.diff(times_s))
    hurries = abs(travel.velocity(silhouettes)[0]) > HURRIED_SPEED
    searches = [(QUICK_PERIODS_S, True), (SLOW_PERIODS_S, True)]
    if not usual.sideways:
        searches.append((SLOW_PERIODS_S, False))

    def is_borne_out(rival: Rhythm) -> bool:
        if rival.sideways and rival.amplitude < settings.parting_legs:
            return False
        if rival.fit < FAIR_FIT:
            return False
        dip, *others = head_dips(silhouettes, np.array([rival.period_s, rival.period_s / 2, usual.period_s]))
        if rival.sideways and dip > max(PLAIN_DIP, PLAINER_DIP * max(others)):
            return True  # from an angle the steps are uneven, and fit less well
        if rival.period_s <= QUICK_PERIODS_S[-1] and hurries:
            return rival.fit >= usual.fit + BETTER_FIT
        if rival.fit < MIN_FIT:
            return False
        is_plain = rival.sideways and rival.amplitude >= settings.open_legs and rival.fit >= max(PLAIN_FIT, usual.fit)
        if is_plain:  # the head need only not object: masks that are cropped to the walker show no dip
            return bool(max(others) <= max(dip, NOISY_DIP))
        return bool(dip > max(MIN_DIP, CLEARER_DIP * max(others)))

    for periods_s, sideways in searches:
        possible_s = periods_s[(periods_s >= shortest_s) & (periods_s <= np.ptp(times_s))]
        if len(possible_s) and is_borne_out(rival := fit_rhythm(times_s, canvases, possible_s, sideways, np.inf)):
            return rival
    return usual if usual.sideways else _with_both_steps(silhouettes, canvases, usual)


def _with_both_steps(silhouettes: Sequence[Silhouette], canvases: Image, frontal: Rhythm) -> Rhythm:
    """A little off the front, the feet swing to one side with every step, and a slow step is as long as a cycle."""
    doubled_s = 2 * frontal.period_s
    if doubled_s >= PERIODS_S[-1]:
        return frontal
    dip, quicker_dip = head_dips(silhouettes, np.array([doubled_s, frontal.period_s]))
    if dip <= max(MIN_DIP, CLEARER_DIP * quicker_dip):
        return frontal
    times_s = travel.times(silhouettes)
    rhythms = (fit_rhythm(times_s, canvases, np.array([doubled_s]), sideways) for sideways in (True, False))
    return max(rhythms, key=lambda rhythm: rhythm.fit)


def speed_fault(rhythm: Rhythm, stride: float, settings: WalkSettings) -> Fault:
    """For a walker's steps at an inhuman rate. `stride` is in heights."""
    misfits = np.log(USUAL_SPEEDS * rhythm.period_s / MEAN_PERIOD_S) / PERIOD_SPREAD
    speed = round(float(USUAL_SPEEDS[(np.log(SPEED_PRIORS) - misfits**2 / 2).argmax()]), 3)
    # Whoever really steps so slowly takes short steps.
    is_inhuman = rhythm.period_s > SLOWEST_HUMAN_S or stride >= settings.short_stride
    is_measured = speed in SLOW_MOTION and is_inhuman
    return Fault(Reason.WRONG_SPEED, speed, Certainty.MEASURED if is_measured else Certainty.SEEN)
