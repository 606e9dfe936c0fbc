from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitwatch.embedding.signature import Signature
from gaitwatch.gait import archive
from gaitwatch.gait.finder import WalkFinder
from gaitwatch.gait.reasons import Reason
from gaitwatch.gait.settings import WalkSettings
from gaitwatch.gait.walk import Walk
from gaitwatch.synthetic.film import Walker
from gaitwatch.vision.silhouette import Flaw
from harness import rendered

WALKER = Walker.numbered(1)


def seconds(duration_s, fps=25):
    return np.arange(0, duration_s, 1 / fps)


def then(first, second):
    """`second`, moved to start when and where `first` ends."""
    late_s, right = first[-1].time_s + 0.04, first[-1].box.centre_x - second[0].box.centre_x
    return first + [
        replace(each, time_s=each.time_s + late_s, box=each.box._replace(x=each.box.x + right)) for each in second
    ]


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([7, 10, 15, 25, 60]), st.sampled_from([0, 30, -45, 90, -90, 180, 225]))
def test_one_walk_with_the_right_period_at_any_rate_and_heading(number, fps, heading):
    walker = Walker.numbered(number)
    (walk,) = rendered.results(rendered.silhouettes(walker, seconds(4, fps), heading))
    assert walk.cycle_s == pytest.approx(walker.person.cycle_s, rel=0.05)
    assert len(walk.cycles) == pytest.approx(4 / walker.person.cycle_s, abs=1)


def test_a_turn_splits_the_walk_where_it_happens():
    there, back = rendered.results(then(*(rendered.silhouettes(WALKER, seconds(3), heading) for heading in (0, 180))))
    assert (there.end_s, back.start_s) == pytest.approx((3, 3), abs=0.25)


def test_a_stop_ends_the_walk_and_is_reported():
    walking = rendered.silhouettes(WALKER, seconds(3))
    standing = [replace(walking[-1], time_s=time_s) for time_s in seconds(3)]
    first, pause, second = rendered.results(then(then(walking, standing), walking))
    assert (first.end_s, pause.reason, second.start_s) == (
        pytest.approx(3, abs=0.25),
        "standing",
        pytest.approx(6, abs=0.25),
    )


def test_an_endless_walk_is_cut_into_bounded_ones():
    lap = rendered.silhouettes(WALKER, seconds(WALKER.person.cycle_s))
    finder = WalkFinder(1, (10**6, 400))
    walks = []
    for index in range(1500):
        each = lap[index % len(lap)]
        moved = replace(each, time_s=index / 25, box=each.box._replace(x=100 + 4 * index - each.box.w / 2))
        walks += finder.add(moved.time_s, moved)
    assert len(walks) == 5
    assert all(0 <= walk.end_s - walk.start_s - WalkSettings().max_walk_s < 0.5 for walk in walks)


@pytest.mark.parametrize("flaw", Flaw)
def test_flawed_frames_stay_out_of_walks_and_give_the_reason(flaw):
    outlines = [
        replace(each, flaw=flaw) if 2 < each.time_s < 5 else each for each in rendered.silhouettes(WALKER, seconds(7))
    ]
    before, skipped, after = rendered.results(outlines)
    assert (before.end_s <= 2, skipped.reason, after.start_s >= 5) == (True, flaw, True)


def test_other_reasons_for_no_walk():
    runner = replace(WALKER, person=replace(WALKER.person, cycle_s=0.68, stride=1.55))
    first, *_ = walking = rendered.silhouettes(WALKER, seconds(3))
    cases = {
        Reason.RUNNING: rendered.silhouettes(runner, seconds(3)),
        Reason.TOO_SHORT: walking[:20],
        Reason.CHOPPY: walking[::6],
        Reason.APERIODIC: [replace(each, mask=first.mask) for each in walking],
    }
    assert [rendered.results(outlines)[0].reason for outlines in cases.values()] == list(cases)


def test_stored_outlines_give_the_same_signature():
    walk = rendered.walk(1)
    restored = archive.unpack(archive.pack(walk))
    assert isinstance(restored, Walk) and (restored.start_s, restored.frame_size) == (walk.start_s, walk.frame_size)
    np.testing.assert_array_equal(Signature.from_bytes(Signature.of(restored).to_bytes()).rows, Signature.of(walk).rows)


@pytest.mark.parametrize(
    ("heading", "view"), [(0, "side"), (175, "side"), (45, "oblique"), (-130, "oblique"), (90, "frontal")]
)
def test_the_view_is_estimated(heading, view):
    assert Signature.of(rendered.walk(1, heading_deg=heading)).view == view
