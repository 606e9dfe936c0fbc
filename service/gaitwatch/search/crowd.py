"""Scores a reference against the footage's walks. The footage stands where the service has its gallery."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import median_abs_deviation

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import population_model
from gaitwatch.recognition.calibration import lowest_far
from gaitwatch.recognition.decision import Doubt
from gaitwatch.recognition.occasions import LabelledWalk, Occasion, Sample, occasions
from gaitwatch.recognition.scoring import Scored, Scorer, combined_scores
from gaitwatch.recognition.templates import Templates
from gaitwatch.search.footage import FileTrack
from gaitwatch.search.parts import FoundWalk

MAX_REFERENCE_WALKS = 24  # more add nothing, since one person's walks are alike
SCORER_WORTH_TRACKS = 5  # what the scorer's own zero and unit count as, beside the crowd's median and spread
SPREAD_MARGIN = 1.35  # on one camera, strangers' scores have a longer tail than their spread lets on
CAMERA_SHARE = 0.5  # of the footage's mean walker: what a reference from another camera lacks


@dataclass(frozen=True, eq=False)
class Hit:
    """One walk of the footage, scored against the reference."""

    track: FileTrack
    walk: FoundWalk
    score: float
    stranger_chance: float  # that one walk of a stranger scores as high; 1 if there is a doubt
    doubt: Doubt | None  # why no chance can be given
    in_reference: bool


class Crowd:
    """The recogniser's scorer, fitted on the footage with each track as one person."""

    def __init__(self, tracks: Sequence[FileTrack]) -> None:
        self.tracks = tracks
        self._statistics = population_model().statistics
        self._by_track = Scorer.fit({track.id: self._occasions(track.walks) for track in tracks}, {}, self._statistics)

    def rank(self, reference: Sequence[FileTrack]) -> list[Hit]:
        """Every walk, best first, by gait alone."""
        walks = [(track, walk) for track in self.tracks for walk in track.walks]
        scorer = self._by_walk([walk for _, walk in walks])
        own = sorted(((track, walk) for track in reference for walk in track.walks), key=lambda pair: -pair[1].quality)
        searched = {track.id for track in self.tracks}
        scored = [
            self._scored(scorer, walk, is_foreign=track.id not in searched) for track, walk in own[:MAX_REFERENCE_WALKS]
        ]
        familiar = [each for each in scored if each.familiar]
        scores = combined_scores(familiar or scored)
        comparable = np.any([each.comparable for each in familiar or scored], axis=0)
        chances = self._chances(scores)
        ids = {track.id for track in reference}
        hits = []
        for row in np.argsort(-scores, kind="stable"):
            track, walk = walks[int(scorer.templates.owners[row])]
            doubt = None if comparable[row] else Doubt.OTHER_VIEW
            if not familiar:
                doubt = Doubt.ODD_FOOTAGE
            chance = 1.0 if doubt else float(f"{chances[row]:.3g}")
            hits.append(Hit(track, walk, round(float(scores[row]), 3), chance, doubt, track.id in ids))
        return hits

    def track_scores(self) -> Floats:
        """(tracks, tracks), symmetric: how alike each two tracks' gaits are."""
        scorer = self._by_track
        scores = np.zeros((len(self.tracks),) * 2, np.float32)
        for row, track in zip(scores, self.tracks, strict=True):
            scored = [self._scored(scorer, walk, is_foreign=False) for walk in track.walks[:MAX_REFERENCE_WALKS]]
            row[:] = scorer.best_of_each(scored, scorer.templates.present)[1]
        return np.asarray((scores + scores.T) / 2)

    def _chances(self, scores: Floats) -> Floats:
        """The scorer allows for unseen cameras, which lowers and narrows its scores. The crowd shows how far.

        Scores that are higher or wider than it expects are left alone, since the person may be most of the crowd.
        """
        count = len(self.tracks)
        trust = count / (count + SCORER_WORTH_TRACKS)
        zero = trust * min(float(np.median(scores)), 0.0)
        spread = min(SPREAD_MARGIN * median_abs_deviation(scores, scale="normal"), 1.0)
        unit = 1 + trust * (spread - 1)
        return np.maximum(self._by_track.tail.chance((scores - zero) / unit), lowest_far(count))

    def _by_walk(self, walks: Sequence[FoundWalk]) -> Scorer:
        fitted = self._by_track
        each_alone = {str(place): self._occasions([walk]) for place, walk in enumerate(walks)}
        return replace(fitted, templates=Templates.of(each_alone, True, fitted.centres, fitted.space, self._statistics))

    def _occasions(self, walks: Sequence[FoundWalk]) -> list[Occasion]:
        return occasions([LabelledWalk(walk.signature, recording="track") for walk in walks], self._statistics)

    def _scored(self, scorer: Scorer, walk: FoundWalk, is_foreign: bool) -> Scored:
        sample = Sample.of(walk.signature, self._statistics)
        if is_foreign:
            lacking = CAMERA_SHARE * scorer.centres.at(None, sample.view_deg).point
            sample = replace(sample, cycles=sample.cycles + lacking)
        return scorer.score(sample, None)
