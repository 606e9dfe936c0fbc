"""Scores walks against every template, each under its own condition."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gaitwatch.arrays import Flags, Floats, Labels
from gaitwatch.embedding.population import Statistics
from gaitwatch.recognition import footage
from gaitwatch.recognition.calibration import NO_SPREADS, Relation, Spreads, Tail, default_spreads, measure, widths
from gaitwatch.recognition.centres import Centre, Centres
from gaitwatch.recognition.occasions import Occasion, Sample
from gaitwatch.recognition.source_statistics import SourceStatistics, SourceUpdate
from gaitwatch.recognition.space import Space, evened, unit
from gaitwatch.recognition.templates import Templates, centre_bias

People = Mapping[str, Sequence[Occasion]]

# These are enough, and they bound a fit's cost.
MAX_FITTED_PEOPLE = 1000
MAX_MEASURED_PEOPLE = 200
MAX_MEASURED_WALKS = 6
# Two walks' impostor scores correlate more than their cosine says: what they share is what makes people alike.
CORRELATION_OVER_COSINE = 1.35
LEAST_CORRELATION = 0.3
AVERAGING_POWER = 0.5  # the same for a walk's cycles
SPREAD_LOST_PER_DEG = 0.006  # across a change of view, all similarities shrink
TAIL_LOST_PER_DEG = 0.004  # and their tail by this much more, since little of a build is left
OWN_LIKENESS_FROM = 3.3  # a score. Any lower, and a stranger who resembles a template would keep that lead
SAME_SOURCE_CLAIM = 8.0  # against 1 for another template: the walk's own source is by far the likeliest to match
TRY_WORTH = 0.6  # one person's templates are alike, so k of them count as k to this power of tries


@dataclass(frozen=True, eq=False)
class Scored:
    """One walk against every template."""

    sample: Sample
    source: str | None
    point: Floats  # in the ELDA space
    scores: Floats
    comparable: Flags
    relations: Labels
    familiar: bool
    evidence: Floats  # by relation: how many impostor scores its width was measured on
    impostor_sums: Floats  # of this walk alone; see `calibration.measure`
    offset: Floats  # from its source's centre
    scorer: "Scorer" = field(repr=False)

    @property
    def source_update(self) -> SourceUpdate:
        """Worked out on request, since most scores update no source."""
        point = self.sample.mean - self.scorer.own_likeness(self.offset, self.scores)
        return SourceUpdate(point, self.sample.view_deg, self.impostor_sums)

    @property
    def updates_source(self) -> bool:
        """Whether its source should learn from it."""
        return self.source is not None and self.familiar


@dataclass(frozen=True, eq=False)
class Scorer:
    """The fitted centres, space, templates and impostor spreads that give a walk its scores."""

    statistics: Statistics
    tail: Tail
    centres: Centres
    space: Space
    templates: Templates
    spreads: Mapping[str | None, Spreads]  # of the enrolled walks, by their source
    within_sources: Floats  # the sum of their `within_source`

    @classmethod
    def unfitted(cls, subjects: People, others: People, statistics: Statistics) -> Self:
        """With the population's space and spreads alone, which no site's data can upset."""
        centres = Centres.fit([*subjects.values(), *others.values()], len(statistics.between))
        return cls._in_space(subjects, others, statistics, centres, Space(np.diag(evened(statistics.between))))

    @classmethod
    def fit(cls, subjects: People, others: People, statistics: Statistics) -> Self:
        everyone = {**subjects, **others}
        centres = Centres.fit(everyone.values(), len(statistics.between))
        space = Space.fit(list(subsample(everyone, MAX_FITTED_PEOPLE).values()), centres, statistics)
        measured = subsample(everyone, MAX_MEASURED_PEOPLE)
        spreads = cls._in_space(measured, {}, statistics, centres, space)._impostor_spreads(measured)
        within_sources = np.sum([each.within_source for each in (NO_SPREADS, *spreads.values())], axis=0)
        scorer = cls._in_space(subjects, others, statistics, centres, space)
        return replace(scorer, spreads=spreads, within_sources=within_sources)

    @classmethod
    def _in_space(
        cls, subjects: People, others: People, statistics: Statistics, centres: Centres, space: Space
    ) -> Self:
        enrolled = Templates.of(subjects, True, centres, space, statistics)
        templates = enrolled + Templates.of(others, False, centres, space, statistics)
        return cls(statistics, Tail.of(statistics), centres, space, templates, {}, NO_SPREADS.within_source)

    def with_person(self, key: str, occasions: Sequence[Occasion], enrolled: bool) -> Self:
        """Under the centres, space and spreads of the last fit."""
        own = Templates.of({key: occasions}, enrolled, self.centres, self.space, self.statistics)
        return replace(self, templates=self.templates.without(key) + own)

    def without(self, key: str) -> Self:
        return replace(self, templates=self.templates.without(key))

    def score(self, sample: Sample, source: str | None, source_stats: SourceStatistics | None = None) -> Scored:
        view_deg = sample.view_deg
        centre = self.centres.at(source, view_deg)
        shift, trust = source_stats.shift(centre.point, view_deg) if source_stats else (0.0, 0.0)
        offsets = sample.cycles - centre.point - shift
        point, similarities = self._similarities(offsets, view_deg)
        relations = Relation.of(source, self.templates.rows["source"])
        comparable = self.templates.comparable(view_deg)

        defaults = default_spreads(self.statistics, view_deg)
        own = measure(
            similarities[comparable], self.templates.rows["owner"][comparable], relations[comparable], defaults
        )
        measured = own + self.spreads.get(source, NO_SPREADS).at(view_deg)
        if source_stats:
            measured += trust * source_stats.spreads.at(view_deg)

        offset = offsets.mean(axis=0)
        bias = float(centre_bias(point, self.space.project(centre.point)))
        shared = footage.from_shared_distortion(self.templates, bias, offset @ self.statistics.distortions, trust)
        allowance = footage.from_few_people(self.templates, relations, centre, trust)
        allowance += (relations != Relation.OTHER) * shared
        units = widths(measured, defaults, self.within_sources)[relations]
        units *= 1 - TAIL_LOST_PER_DEG * self.templates.gaps_deg(view_deg)
        scores = (similarities - allowance) / units

        familiar = self._is_familiar(sample, centre)
        return Scored(sample, source, point, scores, comparable, relations, familiar, measured[1], own, offset, self)

    def likeness(self, sample: Sample, source: str | None, occasions: Sequence[Occasion]) -> float | None:
        """A walk's score against one person who need not be enrolled. None if no view is comparable."""
        templates = Templates.of({"": occasions}, True, self.centres, self.space, self.statistics)
        alone = replace(self, templates=templates)
        scored = alone.score(sample, source)
        if not scored.comparable.any():
            return None
        _, (best,) = alone.best_of_each([scored], scored.comparable)
        return float(best)

    def best_of_each(self, walks: Sequence[Scored], among: Flags) -> tuple[Floats, Floats]:
        """A row of each person, and their best template's score. Each template pays for its part of their FAR."""
        rows = np.flatnonzero(among)
        owners = self.templates.rows["owner"][rows]
        starts = np.flatnonzero(np.append(True, owners[1:] != owners[:-1]))  # a person's rows lie together
        claims = np.where(walks[-1].relations[rows] == Relation.SAME, SAME_SOURCE_CLAIM, 1.0)
        parts = claims / np.repeat(np.add.reduceat(claims, starts), np.diff(starts, append=len(rows)))
        scores = combined_scores(walks)[rows] + TRY_WORTH * self.tail.scale * np.log(parts)
        return rows[starts], np.maximum.reduceat(scores, starts)

    def own_likeness(self, offset: Floats, scores: Floats) -> Floats | float:
        """The part of a walk that its likeliest template explains. A source that learned it would hide that person."""
        if not len(scores) or scores.max() < OWN_LIKENESS_FROM:
            return 0.0
        return self.space.part_along(offset, self.templates.vector(int(scores.argmax())))

    def _similarities(self, cycles: Floats, view_deg: float) -> tuple[Floats, Floats]:
        """The mean's point, and its similarities, scaled to spread alike at any angle and number of cycles."""
        points = cycles @ self.space.components
        mean = points.mean(axis=0)
        agreement = np.linalg.norm(mean) / (np.linalg.norm(points, axis=1).mean() + 1e-9)
        factors = agreement**AVERAGING_POWER / (1 - SPREAD_LOST_PER_DEG * self.templates.gaps_deg(view_deg))
        return unit(mean), self.templates.similarities(unit(mean)) * factors

    def _is_familiar(self, sample: Sample, centre: Centre) -> bool:
        """False for footage far more distorted than the model allows for, unless its source's people are too."""
        usual = [0.0, centre.point] if centre.people >= footage.KNOWN_CAMERA_PEOPLE else [0.0]
        return not all(footage.is_distorted((sample.mean - each) @ self.statistics.distortions) for each in usual)

    def _impostor_spreads(self, people: People) -> dict[str | None, Spreads]:
        spreads: dict[str | None, Spreads] = {}
        for key, own in people.items():
            others = self.without(key)
            walks = [(occasion.source, sample) for occasion in own for sample in occasion.samples]
            step = len(walks) // (MAX_MEASURED_WALKS + 1) + 1
            for source, sample in walks[::step]:
                measured = others.score(sample, source).impostor_sums
                # One person's walks are much alike, so together they count little more than one.
                measured /= min(len(walks), MAX_MEASURED_WALKS) ** 0.5
                spreads[source] = spreads.get(source, NO_SPREADS).plus(measured, sample.view_deg)
        return spreads


def combined_scores(walks: Sequence[Scored]) -> Floats:
    """Of one person's walks: the sum over its own standard deviation, so that strangers' scores keep theirs."""
    usable = np.array([walk.comparable for walk in walks], np.float32)
    usable[:, ~usable.any(axis=0)] = 1
    points = np.array([walk.point for walk in walks])
    correlations = np.clip(CORRELATION_OVER_COSINE * points @ points.T, LEAST_CORRELATION, 1)
    np.fill_diagonal(correlations, 1)
    variances = np.sum(usable * (correlations @ usable), axis=0)
    return np.asarray(np.sum(usable * [walk.scores for walk in walks], axis=0) / np.sqrt(variances))


def subsample(people: People, most: int) -> People:
    """At most this many, taken evenly from all."""
    keys = list(people)
    step = max(math.ceil(len(keys) / most), 1)
    return {key: people[key] for key in keys[::step]}
