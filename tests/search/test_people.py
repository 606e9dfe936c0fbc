from dataclasses import replace
from pathlib import Path

import pytest

from gaitwatch.search.crowd import Crowd
from gaitwatch.search.files import FileInfo
from gaitwatch.search.footage import SearchedFile
from gaitwatch.search.parts import Analysis
from gaitwatch.search.people import group

PEOPLE, DAYS = 5, 2
CLOTHES = {
    "their own": lambda walker: (40.0 * walker,) * 6,
    "a uniform": lambda _: (90.0,) * 6,
    "unknown": lambda _: (),
}


def crowd(observation, colours_of):
    """Track n is walker n % PEOPLE."""
    walks = []
    for track in range(PEOPLE * DAYS):
        day, walker = divmod(track, PEOPLE)
        times = {"start_s": 10.0 * track, "end_s": 10.0 * track + 3}
        walks.append(replace(observation(walker + 1, day), track=track, colours=colours_of(walker), **times))
    return Crowd(SearchedFile(Path("a.mp4"), FileInfo((0, 0, 0), "0" * 64, None, None), Analysis(walks)).tracks())


@pytest.mark.parametrize("clothes", CLOTHES)
def test_people_are_counted_whatever_they_wear(observation, clothes):
    people = group(crowd(observation, CLOTHES[clothes]))
    assert [[track.number for track in own] for own in people.groups] == [[n, n + PEOPLE] for n in range(PEOPLE)]
    assert people.fewest <= PEOPLE <= people.most


def test_clothes_change_no_hit(observation):
    crowds = (crowd(observation, colours_of) for colours_of in CLOTHES.values())
    rankings = {tuple((hit.track.number, hit.score) for hit in each.rank(each.tracks[:1])) for each in crowds}
    (ranking,) = rankings
    assert [track for track, _ in ranking[:2]] == [0, PEOPLE]
