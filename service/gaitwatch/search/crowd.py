"""Scores a reference against the footage's walks. The footage stands where the service has its gallery."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitwatch.arrays import Floats
from gaitwatch.embedding.population import population_model
from gaitwatch.pipeline.observation import Observation
from gaitwatch.recognition.calibration import lowest_far
from gaitwatch.recognition.decision import Doubt
from gaitwatch.recognition.occasions import LabelledWalk, Occasion, Sample, occasions
from gaitwatch.recognition.scoring import Scored, Scorer, combined_scores
from gaitwatch.recognition.templates import Templates
from gaitwatch.search.footage import FileTrack

MAX_REFERENCE_WALKS = 24  # more add nothing, since one person's walks are alike
ZERO_WORTH_TRACKS = 5  # what the scorer's own zero counts as, beside the median of the crowd's scores


@dataclass(frozen=True, eq=False)
class Hit:
    """One walk of the footage, scored against the reference."""

    track: FileTrack
    walk: Observation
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
        own = sorted((walk for track in reference for walk in track.walks), key=lambda walk: -walk.quality)
        scored = self._scored(scorer, own[:MAX_REFERENCE_WALKS])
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
            scored = self._scored(scorer, track.walks[:MAX_REFERENCE_WALKS])
            row[:] = scorer.best_of_each(scored, scorer.templates.present)[1]
        return np.asarray((scores + scores.T) / 2)

    def _chances(self, scores: Floats) -> Floats:
        """The scorer allows for cameras that it cannot see, which lowers every score. The crowd shows by how much.

        A median above zero is left alone, since the person may be most of the crowd.
        """
        count = len(self.tracks)
        lowered = min(float(np.median(scores)), 0.0) * count / (count + ZERO_WORTH_TRACKS)
        return np.maximum(self._by_track.tail.chance(scores - lowered), lowest_far(count))

    def _by_walk(self, walks: Sequence[Observation]) -> Scorer:
        fitted = self._by_track
        each_alone = {str(place): self._occasions([walk]) for place, walk in enumerate(walks)}
        return replace(fitted, templates=Templates.of(each_alone, True, fitted.centres, fitted.space, self._statistics))

    def _occasions(self, walks: Sequence[Observation]) -> list[Occasion]:
        return occasions([LabelledWalk(walk.signature, recording="track") for walk in walks], self._statistics)

    def _scored(self, scorer: Scorer, walks: Sequence[Observation]) -> list[Scored]:
        return [scorer.score(Sample.of(walk.signature, self._statistics), None) for walk in walks]
