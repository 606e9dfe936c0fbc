"""The calibration report: what the site's own walks show, and what it should record next."""

import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from gaitwatch.recognition.curves import OwnScores, confusable_pairs, miss_rate, operating_points, own_scores
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.source_statistics import MANY_WALKS
from gaitwatch.schema.fields import DEFAULT_FAR
from gaitwatch.schema.site import CalibrationReport, LookAlikes, MissRate, SourceReport
from gaitwatch.site.gallery import Gallery, GalleryModel

ENOUGH_PEOPLE = 6  # at a source, for its mean and its strangers' spread
ENOUGH_WALKS = 20  # for a miss rate to mean something
LARGE_GALLERY = 1000  # people; fewer are measured in about a second, when somebody asks
MAX_UNMEASURED_SHARE = 0.01  # of the people: so few changes hardly move a miss rate


@dataclass(frozen=True)
class Measurements:
    """The slow part of a report. It holds scores and keys, and nobody's template."""

    recogniser: weakref.ref[Recogniser]
    revision: int
    own: list[OwnScores]
    pairs: list[tuple[str, str, float]]

    def are_of(self, model: GalleryModel) -> bool:
        return self.recogniser() is model.recogniser


class Calibration:
    """Measures each model once: a large gallery's in the background, so that its report need not wait."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._latest: Measurements | None = None
        self._measuring = threading.Lock()

    def report(self, passing_walks: Mapping[str, int]) -> CalibrationReport:
        """Just after a few changes to a large gallery, it says how many people are not measured yet."""
        latest = self._latest or self._awaited()
        model = self._gallery.model()
        if latest and latest.are_of(model):
            return _report(model, latest, set(), passing_walks)
        if latest and model.recogniser.people >= LARGE_GALLERY:
            changed = self._gallery.store.keys_changed_since(latest.revision)
            if len(changed) <= MAX_UNMEASURED_SHARE * model.recogniser.people:
                return _report(model, latest, changed, passing_walks)
        return _report(*self._measured(), set(), passing_walks)

    def prepare(self) -> None:
        """Waits for the refit that a change brings. A small gallery only drops what no longer holds."""
        model = self._gallery.model()
        if model.recogniser.people < LARGE_GALLERY:
            if self._latest and not self._latest.are_of(model):
                self._latest = None
        elif not model.unfitted:
            self._measured()

    def _awaited(self) -> Measurements | None:
        """Those that are being made, as after a start."""
        with self._measuring:
            return self._latest

    def _measured(self) -> tuple[GalleryModel, Measurements]:
        with self._measuring:
            model = self._gallery.model()
            latest = self._latest
            if not (latest and latest.are_of(model)):
                recogniser = model.recogniser
                own = own_scores(recogniser)
                latest = Measurements(
                    weakref.ref(recogniser), model.snapshot.revision, own, confusable_pairs(recogniser)
                )
                self._latest = latest
        return model, latest


def _report(
    model: GalleryModel, measured: Measurements, changed: Set[str], passing_walks: Mapping[str, int]
) -> CalibrationReport:
    recogniser = model.recogniser
    identities = model.snapshot.identities
    own = measured.own
    sources = list(_sources(recogniser, own, passing_walks))
    other_day = _misses(recogniser, (each.other_day for each in own))
    return CalibrationReport(
        subjects=len(identities),
        people=recogniser.people,
        lowest_far=recogniser.lowest_far,
        curve=list(operating_points(recogniser, own)),
        other_day=other_day,
        sources=sources,
        advice=list(_site_advice(model, other_day, len(changed))),
        easily_confused=[
            LookAlikes(subjects=(identities[first].id, identities[second].id), score=score)
            for first, second, score in measured.pairs
            if changed.isdisjoint((first, second))
        ],
    )


def _sources(recogniser: Recogniser, own: Sequence[OwnScores], passing: Mapping[str, int]) -> Iterator[SourceReport]:
    people: Counter[str | None] = Counter()
    walks: Counter[str | None] = Counter()
    for occasions in (*recogniser.subjects.values(), *recogniser.others.values()):
        people.update({occasion.source for occasion in occasions})
        walks.update(walk.source for occasion in occasions for walk in occasion.walks)
    for source in sorted({*people, *passing}, key=lambda source: source or ""):
        passed = passing.get(source or "", 0)
        yield SourceReport(
            source=source,
            people=people[source],
            enrolled_walks=walks[source],
            passing_walks=passed,
            same_day=_misses(recogniser, (each.same_day for each in own if each.source == source)),
            other_day=_misses(recogniser, (each.other_day for each in own if each.source == source)),
            advice=_source_advice(source, people[source], passed),
        )


def _misses(recogniser: Recogniser, scores: Iterable[float | None]) -> MissRate:
    tried = [score for score in scores if score is not None]
    return MissRate(misses=miss_rate(recogniser, tried, "identify", DEFAULT_FAR), walks=len(tried))


def _source_advice(source: str | None, people: int, passing_walks: int) -> str | None:
    if source is None:
        return "These walks have no source, which makes their thresholds strict. Enrol the same clips again with one."
    if not people:
        return "Nobody is enrolled from it. Enrol the people whom it should name, from it."
    if people < ENOUGH_PEOPLE:
        return f"Record {ENOUGH_PEOPLE - people} more people on it, as subjects or for calibration."
    return "It is still learning from the people who pass." if passing_walks < MANY_WALKS else None


def _site_advice(model: GalleryModel, other_day: MissRate, unmeasured: int) -> Iterator[str]:
    if unmeasured:
        yield f"People who have just changed: {unmeasured}. Misses and look-alikes are being measured again."
    if model.recogniser.subjects and other_day.walks < ENOUGH_WALKS:
        yield (
            "Too few subjects have walks from two days or sources to measure another day. Expect most such walks "
            "to be missed at 1%. Record some subjects again on another day, to measure it and to improve it."
        )
    walks = (walk for person in model.snapshot.people.values() for walk in person.walks.values())
    if doubtful := sum(walk.doubtful for walk in walks):
        yield f"Walks that were enrolled with a warning: {doubtful}. Check that each shows the right person."
