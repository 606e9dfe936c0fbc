"""Other gaits and other playing speeds, made by moving a rendered walker's head and clock."""

from dataclasses import replace

import numpy as np
import pytest

from gaitwatch.gait.canvas import normalise
from gaitwatch.gait.proportions import Proportions
from gaitwatch.gait.reasons import Certainty
from gaitwatch.gait.signals import leg_spread
from gaitwatch.gait.walk import Walk
from gaitwatch.synthetic.film import Walker
from gaitwatch.vision.silhouette import Flaw
from harness import rendered

WALKER = Walker.numbered(1)
TIMES_S = np.arange(0, 2.4, 0.04)


def played(outlines, speed):
    return [replace(each, time_s=each.time_s / speed) for each in outlines]


def bouncing(outlines, lift, shaken=False):
    """The head rises by this share of the height when the legs are widest. If `shaken`, so do the feet."""
    spread = leg_spread(np.array([normalise(each.mask) for each in outlines]))
    height = np.mean([each.box.h for each in outlines])
    rises = lift * height * (spread - spread.mean()) / (np.sqrt(2) * spread.std())
    boxes = [each.box for each in outlines]
    if shaken:
        boxes = [box._replace(y=box.y - rise) for box, rise in zip(boxes, rises, strict=True)]
    else:
        boxes = [box._replace(y=100 - rise, h=height + rise) for box, rise in zip(boxes, rises, strict=True)]
    return [replace(each, box=box) for each, box in zip(outlines, boxes, strict=True)]


@pytest.mark.parametrize("speed", [1, 0.5])
@pytest.mark.parametrize(("lift", "reason"), [(0.02, "running"), (-0.05, "not_walking")])
def test_the_heads_bounce_tells_the_gait_at_any_speed(lift, reason, speed):
    (skipped,) = rendered.results(played(bouncing(rendered.silhouettes(WALKER, TIMES_S), lift), speed))
    assert skipped.reason == reason


def test_a_camera_that_bobs_with_the_steps_does_not_make_a_walk_a_gallop():
    carried = [replace(each, anchored=False) for each in rendered.silhouettes(WALKER, TIMES_S)]
    (walk,) = rendered.results(bouncing(carried, -0.04, shaken=True))
    assert isinstance(walk, Walk)


def test_a_bounce_is_not_trusted_if_the_feet_show_that_the_camera_follows():
    outlines = bouncing(rendered.silhouettes(WALKER, TIMES_S), -0.05)
    followed = [replace(each, box=each.box._replace(x=each.box.centre_x / 3 - each.box.w / 2)) for each in outlines]
    assert [result.reason for result in rendered.results(followed)] == ["aperiodic"]


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize("speed", [0.25, 0.5, 2])
def test_a_wrong_playing_speed_is_measured(number, speed):
    (skipped,) = rendered.results(played(rendered.silhouettes(Walker.numbered(number), TIMES_S), speed))
    assert (skipped.reason, skipped.fault.value) == ("wrong_speed", speed)
    assert (skipped.fault.certainty is Certainty.MEASURED) == (speed < 1)


@pytest.mark.parametrize("heading", [65, 75, 105, -70])
def test_slow_near_frontal_steps_are_not_counted_as_cycles(heading):
    slow = replace(WALKER, person=replace(WALKER.person, cycle_s=1.55, stride=0.75))
    (walk,) = rendered.results(rendered.silhouettes(slow, np.arange(0, 5, 0.08), heading))
    assert walk.cycle_s == pytest.approx(1.55, rel=0.1)


def test_someone_who_covers_ground_is_not_called_standing():
    outlines = rendered.silhouettes(WALKER, TIMES_S)
    jerky = [
        replace(each, box=each.box._replace(x=each.box.x + 0.8 * each.box.h * (index % 2)))
        for index, each in enumerate(outlines[:30])
    ]
    assert [result.reason for result in rendered.results(jerky)] == ["aperiodic"]


def test_a_thing_that_fills_its_box_is_given_no_advice_for_people():
    outlines = [replace(each, flaw=Flaw.CUT) for each in rendered.silhouettes(WALKER, TIMES_S)]
    assert [result.reason for result in rendered.results(outlines)] == ["cut_off"]
    assert rendered.results([replace(each, mask=np.full_like(each.mask, 255)) for each in outlines]) == []


@pytest.mark.parametrize("heading", [0, 45, 90])
def test_proportions_are_alike_from_every_side_and_show_which_way_is_up(heading):
    walk = rendered.walk(1, heading_deg=heading)
    proportions = Proportions.of(walk)
    assert proportions.is_upright and proportions.breadth == pytest.approx(1.05, abs=0.17)
    if heading < 90:
        flipped = [replace(cycle, canvases=cycle.canvases[:, ::-1]) for cycle in walk.cycles]
        assert not Proportions.of(replace(walk, cycles=flipped)).is_upright
