"""What tunes the finding of walks in a track."""

from dataclasses import dataclass, replace
from math import inf
from typing import Self


@dataclass(frozen=True)
class WalkSettings:
    """Where a walk begins and ends, and which frames and cycles count. The defaults suit a fixed camera.

    Distances are in the walker's heights, and speeds in heights per second.
    """

    # Where a stretch of outlines ends
    max_walk_s: float = 10.0  # bounds memory, and how long a decision can wait
    max_bridge_s: float = 2.0  # without a usable outline: time to pass a person, a post or an ignored strip
    max_gap_s: float = 0.32  # a longer gap loses most of a step, so the parts around it are also judged alone
    min_seen_share: float = 0.5  # of a stretch with such gaps, for it to be judged as a whole
    max_gap_slack_s: float = 0.075  # half a frame interval is added to that, up to this much, for slow cameras
    review_every_s: float = 0.25  # stops and turns are looked for twice in a step
    recent_s: float = 0.8  # long enough to average out one step's sway and bounce
    still_speed: float = 0.12  # slower is a stop, if the legs are still too
    still_legs: float = 0.1  # the legs' change over their area, as mask noise alone gives
    turn_after_s: float = 1.4  # of walking, so that there is an earlier heading to compare with
    turn_speed: float = 0.25  # a slower walker's heading is mostly noise
    turn_cosine: float = 0.2  # between the headings: about 80 degrees

    may_be_followed: bool = False  # by a camera whose motion a blank wall hides, so that only the feet show it
    unanchored_frontal_quality: float = 0.4  # the mean over two or more cycles, when a moving camera hides the travel

    # Which frames count
    height_outlier: float = 0.09  # from the neighbouring frames' height: a head or feet were lost
    pause_radius: float = 0.06  # someone who stays this near the first or last position...
    pause_s: float = 0.35  # ...for this long is waiting, and those frames would blur the cycle
    ample_s: float = 1.4  # over a cycle: with this much left, doubtful frames can be spared
    side_margin: float = 0.1  # from the frame's side, where a foot may be missing unnoticed
    partial_trunk: float = 0.8  # of the usual area: less is someone coming from behind a wall
    emerging_s: float = 0.2  # the trailing leg stays hidden this much longer than the trunk

    # What counts as walking
    shortest_s: float = 0.6  # less holds no cycle, even of a run
    min_ground: float = 0.5  # whoever ends up this far from the start was not standing
    min_speed: float = 0.12  # slower is movement on the spot
    max_wavering: float = 0.2  # of the distance covered: more is swaying to and fro
    # Walkers switch to a run near 140 steps a minute and 1.3 heights a second.
    running_period_s: float = 0.76  # a shorter cycle is no walk at any speed
    running_speed: float = 0.6  # quick legs on a slower body are called irregular, not running
    brisk_period_s: float = 0.95  # a shorter cycle is a jog...
    brisk_speed: float = 1.36  # ...above this speed

    # Walking, and not another gait. Sizes are amplitudes: half the way from lowest to highest.
    clear_fit: float = 0.6  # of the legs' variance: the moment of their widest spread is then known
    parting_legs: float = 0.016  # of leg spread: less may be noise, or a change of pose
    open_legs: float = 0.03  # of leg spread: a view from the side
    short_stride: float = 0.6  # an ordinary walker's is 0.65 to 1.05
    max_stride: float = 1.14  # a runner's is longer
    # The head's lift as the legs part is about -0.013 in a walk. The longer the stride, the more it must dip.
    long_strides: tuple[float, float] = (0.9, 1.2)
    max_lifts: tuple[float, float] = (0.008, -0.003)  # at those strides
    max_bounce: float = 0.032  # a brisk walker's head moves by 0.025
    max_odd_bounce: float = 0.022  # if the legs stay together, or the stride is longer than a walker's
    vault: float = 0.4  # times the leg spread: the dip that wide steps explain
    min_bounce_fit: float = 0.5  # of the variance of the head's height
    max_raggedness: float = 0.016  # of that height: more is a mask whose head comes and goes...
    clean_bounce_fit: float = 0.78  # ...unless the bounce is this regular

    # Which cycles count
    min_quality: float = 0.3  # the share of the legs' variance that a sinusoid explains
    leftover_quality: float = 0.4  # for a cycle that the rest of its walk's rhythm does not bear out
    max_pace_ratio: float = 1.4  # between the periods of two parts of a walk: more is a misfit
    lone_frontal_quality: float = 0.6  # one cycle of a faint signal can fit a sinusoid by chance

    # What is reported of the rest
    min_skipped_s: float = 1.5  # everyone is cut off for a moment as they enter and leave
    min_track_s: float = 0.25  # a shorter track was probably nobody
    in_place: float = 0.2  # a hidden person who never went this far was standing, and fading into the background
    whole_body_weight: int = 3  # times: running or a low frame rate says more than the moments of coming and going

    def without_travel(self) -> Self:
        """For outlines that do not say where the walker went."""
        return replace(self, min_speed=0, max_wavering=inf, running_speed=0, pause_s=inf, in_place=0)


DEFAULT_WALK_SETTINGS = WalkSettings()
