"""Rank-1 by the probe's view, averaged over galleries of every other view, as OpenGait reports it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from natsort import natsorted

from gaitwatch.errors import InputError
from gaitwatch.evaluation.experiment import Trial
from gaitwatch.evaluation.splits import Split
from gaitwatch.video.collection import Recording


@dataclass(frozen=True)
class CrossView:
    """One condition's rank-1 rates."""

    mean: float  # of the views
    views: dict[str, float]  # by the probes' view
    pairs: dict[str, dict[str, float]]  # by the probes' view, then the gallery's


def view_of(name: str) -> str:
    """The last part of a recording's name, without an extension: `090` for `nm-01/090.png`."""
    return re.sub(r"\.[A-Za-z]\w*$", "", name.rpartition("/")[2])


def by_view(split: Split) -> list[Split]:
    """One for each enrolled view, and named for it, with the probes of all the other views."""

    def at(view: str, recordings: Sequence[Recording], is_same: bool) -> list[Recording]:
        return [each for each in recordings if (view_of(each.name) == view) == is_same]

    views = natsorted({view_of(each.name) for each in split.enrol})
    if len(views) < 2 or not all("/" in each.name for each in split.recordings):
        raise InputError("no_views", "--cross-view needs two views or more, laid out as <subject>/<walk>/<view>.")
    return [
        replace(
            split,
            enrol=at(view, split.enrol, is_same=True),
            probes={condition: at(view, probes, is_same=False) for condition, probes in split.probes.items()},
            name=view,
        )
        for view in views
    ]


def summarise_views(trials: Sequence[Trial]) -> dict[str, CrossView]:
    """By condition. Each pair of views counts alike. A probe whose subject lacks the gallery's view is a miss."""
    firsts: dict[str, dict[str, dict[str, list[bool]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for trial in trials:
        firsts[trial.condition][view_of(trial.recording)][trial.gallery].append(trial.rank == 1)
    summaries = {}
    for condition, own in firsts.items():
        pairs = {view: {gallery: fmean(hits) for gallery, hits in own[view].items()} for view in natsorted(own)}
        views = {view: fmean(rates.values()) for view, rates in pairs.items()}
        summaries[condition] = CrossView(fmean(views.values()), views, pairs)
    return summaries


def table(methods: Mapping[str, Mapping[str, CrossView]]) -> Iterator[list[str]]:
    """The headings, then a row of percentages for each method and condition."""
    views = natsorted({view for conditions in methods.values() for each in conditions.values() for view in each.views})
    yield ["method", "condition", *views, "mean"]
    for method, conditions in methods.items():
        for condition, each in conditions.items():
            rates = [*map(each.views.get, views), each.mean]
            yield [method, condition, *("" if rate is None else f"{100 * rate:.1f}" for rate in rates)]
