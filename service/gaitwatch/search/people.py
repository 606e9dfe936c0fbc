"""Groups the footage's tracks into likely people. The groups are anonymous, and no hit depends on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from gaitwatch.arrays import Flags, Floats
from gaitwatch.search.crowd import Crowd
from gaitwatch.search.footage import FileTrack
from gaitwatch.site.clips import COMPANY_S

MAX_GROUPED_TRACKS = 4000  # every pair is compared
SAME_PERSON_LINK = 0.5  # the mean link, in units of a score, from which two groups are one person
LINK_UNCERTAINTY = 0.75  # either way, for the fewest and the most people
ALIKE_LEVELS = 15.0  # the largest difference in the Y, U or V of the upper or lower body, between one person's tracks
LEVELS_PER_SCORE = 10.0
COLOUR_LINKS = (-3.0, 1.0)  # the least and the most that clothes add: other clothes say more than the same ones
IN_VIEW_TOGETHER = -1e9  # outweighs any number of other links


@dataclass(frozen=True)
class People:
    """Who passed: each group is the tracks of one likely person."""

    groups: list[list[FileTrack]]  # in order of first appearance
    fewest: int  # under a lenient threshold
    most: int  # under a strict one

    @property
    def count(self) -> int:
        return len(self.groups)


def group(crowd: Crowd) -> People | None:
    """By average linkage. None if there are too many tracks."""
    tracks = crowd.tracks
    if len(tracks) > MAX_GROUPED_TRACKS:
        return None
    if len(tracks) == 1:
        return People([list(tracks)], 1, 1)
    links = squareform(crowd.track_scores() + _colour_links(tracks), checks=False).astype(float)
    links[squareform(_in_view_together(tracks), checks=False)] = IN_VIEW_TOGETHER
    strongest = max(links.max(), SAME_PERSON_LINK + LINK_UNCERTAINTY)
    tree = linkage(strongest - links, "average")
    lenient, likely, strict = (
        fcluster(tree, strongest - (SAME_PERSON_LINK + change), "distance")
        for change in (-LINK_UNCERTAINTY, 0, LINK_UNCERTAINTY)
    )
    groups: dict[int, list[FileTrack]] = {}
    for label, track in zip(likely, tracks, strict=True):
        groups.setdefault(label, []).append(track)
    return People(list(groups.values()), len(set(lenient)), len(set(strict)))


def _colour_links(tracks: Sequence[FileTrack]) -> Floats:
    """(tracks, tracks). Like clothes count only as far as they are rare here, so a uniform links nobody."""
    measured = [[walk.colours for walk in track.walks if walk.colours] for track in tracks]
    known = [place for place, colours in enumerate(measured) if colours]
    links = np.zeros((len(tracks),) * 2, np.float32)
    if len(known) > 1:
        levels = pdist([np.mean(measured[place], axis=0) for place in known], "chebyshev")
        pairs = np.clip((ALIKE_LEVELS - levels) / LEVELS_PER_SCORE, *COLOUR_LINKS)
        rarity = np.mean(pairs < 0)
        links[np.ix_(known, known)] = squareform(np.where(pairs > 0, rarity * pairs, pairs))
    return links


def _in_view_together(tracks: Sequence[FileTrack]) -> Flags:
    files, starts_s, ends_s = np.transpose([(id(track.file), track.start_s, track.end_s) for track in tracks])
    shared_s = np.minimum.outer(ends_s, ends_s) - np.maximum.outer(starts_s, starts_s)
    return np.asarray(np.equal.outer(files, files) & (shared_s > COMPANY_S))
