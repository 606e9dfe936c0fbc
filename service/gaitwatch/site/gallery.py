"""The enrolled people, and the fitted model that always reflects the database."""

import logging
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.vote import ProjectionName
from gaitwatch.schema.walks import Identity
from gaitwatch.storage.subjects import Person, SubjectStore

log = logging.getLogger(__name__)

INSTANT_REFIT_PEOPLE = 40  # up to here a refit takes milliseconds, and each person changes it much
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
        self._roster = Roster(revision, people, _identities(people.values()), self._fitted(people), revision, {})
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
        touched = [key for key, person in changes.items() if _walk_keys(person) != _walk_keys(roster.people.get(key))]
        if touched and (len(people) <= INSTANT_REFIT_PEOPLE or len(touched) > MAX_PATCHES):
            return Roster(revision, people, identities, self._fitted(people), revision, {})
        unfitted = {**roster.unfitted, **dict.fromkeys(touched, revision)}
        recogniser = _patched(roster.recogniser, people, touched)
        return Roster(revision, people, identities, recogniser, roster.fitted_revision, unfitted)

    def _refit_when_stale(self) -> None:
        while self._stale.wait() and not self._closing.wait(REFIT_DELAY_S):
            self._stale.clear()
            try:
                self._refit()
            except MemoryError:
                log.error("there is too little memory to refit the model; trying again")
                self._stale.set()

    def _refit(self) -> None:
        before = self._roster
        recogniser = self._fitted(before.people)
        with self._changing:
            now = self._roster
            if now.fitted_revision < before.revision:
                later = {key: revision for key, revision in now.unfitted.items() if revision > before.revision}
                recogniser = _patched(recogniser, now.people, later)
                self._roster = replace(now, recogniser=recogniser, fitted_revision=before.revision, unfitted=later)

    def _fitted(self, people: Mapping[str, Person]) -> Recogniser:
        """In a fixed order, so that the model depends on who is enrolled and not on how they came to be."""
        walking = sorted((each for each in people.values() if each.walks), key=lambda each: each.subject.key)
        subjects = {each.subject.key: [*each.walks.values()] for each in walking if not each.subject.calibration_only}
        others = [[*each.walks.values()] for each in walking if each.subject.calibration_only]
        return Recogniser.fit(subjects, others, self._projection)


def _patched(recogniser: Recogniser, people: Mapping[str, Person], keys: Iterable[str]) -> Recogniser:
    for key in keys:
        person = people.get(key)
        if person and person.walks and not person.subject.calibration_only:
            recogniser = recogniser.with_subject(key, [*person.walks.values()])
        else:
            recogniser = recogniser.without(key)
    return recogniser


def _identities(people: Iterable[Person]) -> dict[str, Identity]:
    subjects = (person.subject for person in people)
    return {each.key: Identity(each.id, each.name) for each in subjects if not each.calibration_only}


def _walk_keys(person: Person | None) -> list[str]:
    return list(person.walks) if person else []
