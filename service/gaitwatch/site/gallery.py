"""The enrolled people, and the fitted model that always reflects the database."""

import logging
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from gaitwatch.embedding.population import population_model
from gaitwatch.recognition.occasions import Occasion, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import People
from gaitwatch.recognition.vote import ProjectionName
from gaitwatch.schema.walks import Identity
from gaitwatch.storage.subjects import Person, SubjectStore

log = logging.getLogger(__name__)

INSTANT_REFIT_PEOPLE = 40  # up to here a refit takes a moment, and each person changes it much
REFIT_DELAY_S = 2.0  # lets a burst of enrolments share one refit
MAX_PATCHES = 50  # for more changes at once, fitting afresh is quicker


@dataclass(frozen=True)
class Roster:
    """Everyone at one moment, by key."""

    revision: int
    people: Mapping[str, Person]
    identities: Mapping[str, Identity]  # of those who may be named
    recogniser: Recogniser
    fitted_revision: int
    unfitted: Mapping[str, int]  # who is only patched in or out of the model, and since which revision


class Gallery:
    def __init__(self, store: SubjectStore, projection: ProjectionName) -> None:
        self.store = store
        self._projection = projection
        self._changing = threading.Lock()
        self._stale, self._closing = threading.Event(), threading.Event()
        if refreshed := store.refresh_signatures():
            log.info("recomputed %d signatures for a new population model", refreshed)
        revision, found = store.changed_since(None)
        people = {key: person for key, person in found.items() if person}
        self._roster = Roster(
            revision, people, _identities(people.values()), self._fitted(*_grouped(people)), revision, {}
        )
        threading.Thread(target=self._refit_when_stale, name="refit", daemon=True).start()

    def current(self) -> Roster:
        """Holds every change that has been acknowledged, by whichever replica."""
        if self.store.revision() != self._roster.revision:
            with self._changing:
                self._roster = self._changed(self._roster, *self.store.changed_since(self._roster.revision))
                if self._roster.unfitted:
                    self._stale.set()
        return self._roster

    def close(self) -> None:
        self._closing.set()
        self._stale.set()

    def _changed(self, roster: Roster, revision: int, changes: Mapping[str, Person | None]) -> Roster:
        people, identities = dict(roster.people), dict(roster.identities)
        for key, person in changes.items():
            people.pop(key, None)
            identities.pop(key, None)
            if person:
                people[key] = person
                identities |= _identities([person])
        touched = [key for key, person in changes.items() if _labels(person) != _labels(roster.people.get(key))]
        if touched and (len(people) <= INSTANT_REFIT_PEOPLE or len(touched) > MAX_PATCHES):
            return Roster(revision, people, identities, self._fitted(*_grouped(people)), revision, {})
        unfitted = {**roster.unfitted, **dict.fromkeys(touched, revision)}
        recogniser = _patched(roster.recogniser, people, touched)
        return Roster(revision, people, identities, recogniser, roster.fitted_revision, unfitted)

    def _refit_when_stale(self) -> None:
        while self._stale.wait() and not self._closing.wait(REFIT_DELAY_S):
            self._stale.clear()
            try:
                self._refit()
            except Exception:
                log.exception("the model could not be refitted; trying again")
                self._stale.set()

    def _refit(self) -> None:
        before = self._roster
        recogniser = self._fitted(before.recogniser.subjects, before.recogniser.others)
        with self._changing:
            now = self._roster
            if now.fitted_revision < before.revision:
                later = {key: revision for key, revision in now.unfitted.items() if revision > before.revision}
                recogniser = _patched(recogniser, now.people, later)
                self._roster = replace(now, recogniser=recogniser, fitted_revision=before.revision, unfitted=later)

    def _fitted(self, subjects: People, others: People) -> Recogniser:
        """In a fixed order, so that the model depends on who is enrolled and not on how they came to be."""
        subjects, others = dict(sorted(subjects.items())), dict(sorted(others.items()))
        try:
            return Recogniser.fit(subjects, others, self._projection)
        except Exception:  # stored data must never stop the service
            log.exception("the model could not be fitted; deciding by scores alone")
            return Recogniser.unfitted(subjects, others)


def _grouped(people: Mapping[str, Person]) -> tuple[People, People]:
    """The subjects who have walks, and the calibration people."""
    subjects: dict[str, list[Occasion]] = {}
    others: dict[str, list[Occasion]] = {}
    for key, person in people.items():
        if own := _occasions(person):
            (others if person.subject.calibration_only else subjects)[key] = own
    return subjects, others


def _patched(recogniser: Recogniser, people: Mapping[str, Person], keys: Iterable[str]) -> Recogniser:
    for key in keys:
        person = people.get(key)
        if person and (own := _occasions(person)):
            recogniser = recogniser.with_person(key, own, enrolled=not person.subject.calibration_only)
        else:
            recogniser = recogniser.without(key)
    return recogniser


def _occasions(person: Person) -> list[Occasion]:
    return occasions(list(person.walks.values()), population_model().statistics)


def _identities(people: Iterable[Person]) -> dict[str, Identity]:
    subjects = (person.subject for person in people)
    return {each.key: Identity(each.id, each.name) for each in subjects if not each.calibration_only}


def _labels(person: Person | None) -> list[tuple[str, str | None]]:
    return [(key, walk.source) for key, walk in person.walks.items()] if person else []
