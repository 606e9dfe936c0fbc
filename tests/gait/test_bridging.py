"""Walks across gaps, and walks whose travel is unknown."""

from dataclasses import replace

import numpy as np
import pytest

from gaitwatch.embedding.harmonics import AlignedCycle
from gaitwatch.gait import archive
from gaitwatch.synthetic.film import Walker
from gaitwatch.vision.silhouette import Flaw
from harness import rendered

WALKER = Walker.numbered(1)
TIMES_S = np.arange(0, 6, 1 / 15)


def flawed(outlines, start_s, end_s):
    return [replace(each, flaw=Flaw.MERGED) if start_s < each.time_s < end_s else each for each in outlines]


def unanchored(outlines):
    return [replace(each, anchored=False) for each in outlines]


@pytest.mark.parametrize("gap_s", [0.5, 1.0, 1.8])
def test_a_short_gap_is_bridged_with_clean_frames_only(gap_s):
    (walk,) = rendered.results(flawed(rendered.silhouettes(WALKER, TIMES_S), 2, 2 + gap_s))
    assert walk.start_s < 0.5 and walk.end_s > 5.5 and not any(each.flaw for each in walk.silhouettes)
    assert walk.cycle_s == pytest.approx(WALKER.person.cycle_s, rel=0.05)


def test_what_follows_a_walk_keeps_its_own_reason():
    outlines = flawed(rendered.silhouettes(WALKER, TIMES_S), 1.5, 3.3)
    walk, rest = rendered.results([replace(each, flaw=Flaw.CUT) if each.time_s > 4.4 else each for each in outlines])
    assert walk.start_s < 0.5 and rest.reason == "cut_off"


def test_a_turn_in_a_gap_gives_two_walks():
    there = rendered.silhouettes(WALKER, TIMES_S[:40])
    back = [replace(each, time_s=each.time_s + 3.6) for each in rendered.silhouettes(WALKER, TIMES_S[:40], 180)]
    assert [{cycle.facing for cycle in walk.cycles} for walk in rendered.results(there + back)] == [{1}, {-1}]


@pytest.mark.parametrize(("heading", "facing"), [(0, 1), (30, 1), (180, -1), (215, -1)])
def test_from_a_moving_camera_the_feet_give_the_facing_and_there_is_no_stride(heading, facing):
    (walk,) = rendered.results(unanchored(rendered.silhouettes(WALKER, TIMES_S[:45], heading)))
    for cycle in [*walk.cycles, *archive.unpack(archive.pack(walk)).cycles]:
        assert (cycle.facing, AlignedCycle.of(cycle).stride_across) == (facing, 0)


def test_someone_who_stands_while_the_camera_moves_gives_no_walk():
    outlines = rendered.silhouettes(WALKER, TIMES_S)
    results = rendered.results(unanchored(replace(each, mask=outlines[0].mask) for each in outlines))
    assert {each.reason for each in results} == {"standing"}


def test_half_a_cycle_beyond_a_gap_joins_the_walk():
    (walk,) = rendered.results(flawed(rendered.silhouettes(WALKER, TIMES_S[:63]), 3, 3.6))
    assert walk.end_s > 4 and walk.cycle_s == pytest.approx(WALKER.person.cycle_s, rel=0.05)


def test_a_scrap_of_slow_motion_is_no_walk():
    slowed = [replace(each, time_s=4 * each.time_s) for each in rendered.silhouettes(WALKER, np.arange(0, 1.8, 0.03))]
    scrap = rendered.silhouettes(WALKER, np.arange(1.9, 3.2, 0.08))
    results = rendered.results(slowed + [replace(each, time_s=each.time_s + 6) for each in scrap])
    assert [getattr(each, "reason", "walk") for each in results] == ["wrong_speed"]
