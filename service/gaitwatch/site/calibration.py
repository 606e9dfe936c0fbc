"""The calibration report: what the site's own walks show, and what it should record next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gaitwatch.recognition.curves import OwnScores, confusable_pairs, miss_rate, operating_points, own_scores
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.source_statistics import MANY_WALKS
from gaitwatch.schema.fields import DEFAULT_FAR
from gaitwatch.schema.site import CalibrationReport, LookAlikes, MissRate, SourceReport
from gaitwatch.site.gallery import GalleryModel

ENOUGH_PEOPLE = 6  # at a source, for its mean and its strangers' spread
ENOUGH_WALKS = 20  # for a miss rate to mean something


def calibration_report(model: GalleryModel, passing_walks: Mapping[str, int]) -> CalibrationReport:
    recogniser = model.recogniser
    identities = model.snapshot.identities
    own = own_scores(recogniser)
    sources = list(_sources(recogniser, own, passing_walks))
    other_day = _misses(recogniser, (each.other_day for each in own))
    return CalibrationReport(
        subjects=len(identities),
        people=recogniser.people,
        lowest_far=recogniser.lowest_far,
        curve=list(operating_points(recogniser, own)),
        other_day=other_day,
        sources=sources,
        advice=list(_site_advice(model, other_day)),
        easily_confused=[
            LookAlikes(subjects=(identities[first].id, identities[second].id), score=score)
            for first, second, score in confusable_pairs(recogniser)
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


def _site_advice(model: GalleryModel, other_day: MissRate) -> Iterator[str]:
    if model.recogniser.subjects and other_day.walks < ENOUGH_WALKS:
        yield (
            "Too few subjects have walks from two days or sources to measure another day. Expect most such walks "
            "to be missed at 1%. Record some subjects again on another day, to measure it and to improve it."
        )
    walks = (walk for person in model.snapshot.people.values() for walk in person.walks.values())
    if doubtful := sum(walk.doubtful for walk in walks):
        yield f"Walks that were enrolled with a warning: {doubtful}. Check that each shows the right person."
