"""Which recordings are enrolled and which are probes. No recording is ever both in one split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

from gaitwatch.errors import InputError
from gaitwatch.video.collection import Recording

MAX_SPLITS = 500
ALL = "all"


@dataclass(frozen=True)
class Split:
    """One gallery and its probes."""

    enrol: Sequence[Recording]
    probes: Mapping[str, Sequence[Recording]]  # by condition
    sources: bool = False  # whether the enrolment and each condition have a camera of their own
    name: str = ""  # tells it from an evaluation's other splits

    @property
    def recordings(self) -> list[Recording]:
        return [*self.enrol, *(each for probes in self.probes.values() for each in probes)]


def by_globs(recordings: Sequence[Recording], enrol: Sequence[str], probe: Sequence[str]) -> list[Split]:
    """Each probe glob is a condition. What is enrolled is no probe, even if it matches."""
    enrolled = [each for glob in enrol for each in matching(recordings, glob)]
    taken = set(enrolled)
    rest = [each for each in recordings if each not in taken]
    if not rest:
        raise InputError("no_probes", "Every recording is enrolled, which leaves no probe. Narrow --enrol.")
    probes = {glob: matching(rest, glob) for glob in probe} or {ALL: rest}
    return [Split(list(dict.fromkeys(enrolled)), probes)]


def leave_one_out(recordings: Sequence[Recording]) -> list[Split]:
    """Split i probes every subject's i-th recording, and enrols their others."""
    subjects = _by_subject(recordings, at_least=2)
    longest = max(map(len, subjects))
    return [_split(subjects, set(range(longest)) - {left_out}) for left_out in range(longest)]


def every_k_of_n(recordings: Sequence[Recording], k: int) -> list[Split]:
    """Every way to enrol k of each subject's recordings, by their place in natural order."""
    subjects = _by_subject(recordings, at_least=k + 1)
    longest = max(map(len, subjects))
    if comb(longest, k) > MAX_SPLITS:
        raise InputError(
            "too_many_splits", f"{k} of {longest} gives over {MAX_SPLITS} splits. Narrow them with --only."
        )
    return [_split(subjects, set(places)) for places in combinations(range(longest), k)]


def matching(recordings: Sequence[Recording], glob: str) -> list[Recording]:
    if found := [each for each in recordings if each.matches(glob)]:
        return found
    names = ", ".join(list(dict.fromkeys(each.name for each in recordings))[:6])
    raise InputError("no_match", f"{glob!r} matches none of the recordings left, whose names are like: {names}.")


def _by_subject(recordings: Sequence[Recording], at_least: int) -> list[list[Recording]]:
    subjects = defaultdict(list)
    for recording in recordings:
        subjects[recording.subject].append(recording)
    if max(map(len, subjects.values())) < at_least:
        raise InputError("too_few_recordings", f"This split needs a subject with {at_least} recordings or more.")
    return list(subjects.values())


def _split(subjects: Sequence[Sequence[Recording]], enrolled_places: set[int]) -> Split:
    places = [(place in enrolled_places, each) for own in subjects for place, each in enumerate(own)]
    return Split(
        [each for enrolled, each in places if enrolled],
        {ALL: [each for enrolled, each in places if not enrolled]},
        name=",".join(map(str, sorted(enrolled_places))),
    )
