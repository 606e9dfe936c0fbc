"""The enrolled people, and the fitted model that always reflects the database."""

import logging
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from gaitwatch.embedding.population import population_model
from gaitwatch.embedding.signature import Signature
from gaitwatch.gait import archive
from gaitwatch.recognition.calibration import lowest_far
from gaitwatch.recognition.occasions import Occasion, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.scoring import People
from gaitwatch.recognition.vote import ProjectionName
from gaitwatch.schema.walks import Identity
from gaitwatch.storage.subjects import EnrolledSubject, SubjectStore

log = logging.getLogger(__name__)

INSTANT_REFIT_PEOPLE = 40  # up to here a refit takes a moment, and each person changes it much
REFIT_DELAY_S = 2.0  # lets a burst of enrolments share one refit
MAX_PATCHES = 50  # for more changes at once, fitting afresh is quicker


@dataclass(frozen=True)
class GallerySnapshot:
    """Everyone at one revision of the database, by key."""

    revision: int
    people: Mapping[str, EnrolledSubject]
    identities: Mapping[str, Identity]  # of those who may be named

    @cached_property
    def lowest_far(self) -> float:
        return lowest_far(sum(1 for person in self.people.values() if person.walks))

    def changed(self, revision: int, changes: Mapping[str, EnrolledSubject | None]) -> Self:
        people = dict(self.people)
        identities = dict(self.identities)
        for key, person in changes.items():
            people.pop(key, None)
            identities.pop(key, None)
            if person:
                people[key] = person
            if person and not person.subject.calibration_only:
                identities[key] = Identity(person.subject.id, person.subject.name)
        return type(self)(revision, people, identities)


@dataclass(frozen=True)
class GalleryModel:
    """A recogniser that knows exactly the people of one snapshot."""

    snapshot: GallerySnapshot
    recogniser: Recogniser
    fitted_revision: int
    unfitted: Mapping[str, int]  # who is only patched in or out of it, and since which revision


class Gallery:
    """Follows the database. `current` says who is enrolled and is cheap; `model` is for matching, and may fit."""

    def __init__(self, store: SubjectStore, projection: ProjectionName) -> None:
        self.store = store
        self._projection = projection
        self._reading = threading.Lock()
        self._changing_model = threading.Lock()
        self._stale = threading.Event()
        self._closing = threading.Event()
        if refreshed := store.refresh_signatures(signature_of):
            log.info("recomputed %d signatures for a new population model", refreshed)
        self._snapshot = GallerySnapshot(0, {}, {}).changed(*store.changed_since(None))
        self._model = self._fresh_model(self._snapshot)
        threading.Thread(target=self._refit_when_stale, name="refit", daemon=True).start()

    def current(self) -> GallerySnapshot:
        """Holds every change that has been acknowledged, by whichever replica. Never fits, nor waits for a fit."""
        if self.store.revision() != self._snapshot.revision:
            with self._reading:
                self._snapshot = self._snapshot.changed(*self.store.changed_since(self._snapshot.revision))
        return self._snapshot

    def model(self) -> GalleryModel:
        """Of the current snapshot. After a change, a small gallery is fitted now; a large one is patched."""
        if self.current().revision != self._model.snapshot.revision:
            with self._changing_model:
                self._model = self._updated(self._model, self._snapshot)
                if self._model.unfitted:
                    self._stale.set()
        return self._model

    def is_refit_due(self) -> bool:
        """Whether the model still lacks a change, or holds a trace of someone deleted."""
        snapshot = self.current()
        model = self._model
        return bool(model.unfitted or _with_other_walks(model.snapshot, snapshot))

    def close(self) -> None:
        self._closing.set()
        self._stale.set()

    def _updated(self, model: GalleryModel, snapshot: GallerySnapshot) -> GalleryModel:
        touched = _with_other_walks(model.snapshot, snapshot)
        if touched and (len(snapshot.people) <= INSTANT_REFIT_PEOPLE or len(touched) > MAX_PATCHES):
            return self._fresh_model(snapshot)
        unfitted = {**model.unfitted, **dict.fromkeys(touched, snapshot.revision)}
        recogniser = _patched(model.recogniser, snapshot.people, touched)
        return GalleryModel(snapshot, recogniser, model.fitted_revision, unfitted)

    def _fresh_model(self, snapshot: GallerySnapshot) -> GalleryModel:
        return GalleryModel(snapshot, self._fitted(*_grouped(snapshot.people)), snapshot.revision, {})

    def _refit_when_stale(self) -> None:
        while self._stale.wait() and not self._closing.wait(REFIT_DELAY_S):
            self._stale.clear()
            try:
                self._refit()
            except Exception:
                log.exception("the model could not be refitted; trying again")
                self._stale.set()

    def _refit(self) -> None:
        before = self._model
        revision = before.snapshot.revision
        recogniser = self._fitted(before.recogniser.subjects, before.recogniser.others)
        with self._changing_model:
            now = self._model
            if now.fitted_revision < revision:
                later = {key: since for key, since in now.unfitted.items() if since > revision}
                recogniser = _patched(recogniser, now.snapshot.people, later)
                self._model = GalleryModel(now.snapshot, recogniser, revision, later)

    def _fitted(self, subjects: People, others: People) -> Recogniser:
        """In a fixed order, so that the model depends on who is enrolled and not on how they came to be."""
        subjects = dict(sorted(subjects.items()))
        others = dict(sorted(others.items()))
        try:
            return Recogniser.fit(subjects, others, self._projection)
        except Exception:  # stored data must never stop the service
            log.exception("the model could not be fitted; deciding by scores alone")
            return Recogniser.unfitted(subjects, others)


def signature_of(outlines: bytes) -> Signature:
    return Signature.of(archive.unpack(outlines))


def _grouped(people: Mapping[str, EnrolledSubject]) -> tuple[People, People]:
    """The subjects who have walks, and the calibration people."""
    subjects: dict[str, list[Occasion]] = {}
    others: dict[str, list[Occasion]] = {}
    for key, person in people.items():
        if own := _occasions(person):
            group = others if person.subject.calibration_only else subjects
            group[key] = own
    return subjects, others


def _patched(recogniser: Recogniser, people: Mapping[str, EnrolledSubject], keys: Iterable[str]) -> Recogniser:
    for key in keys:
        person = people.get(key)
        if person and (own := _occasions(person)):
            recogniser = recogniser.with_person(key, own, enrolled=not person.subject.calibration_only)
        else:
            recogniser = recogniser.without(key)
    return recogniser


def _occasions(person: EnrolledSubject) -> list[Occasion]:
    return occasions(list(person.walks.values()), population_model().statistics)


def _with_other_walks(before: GallerySnapshot, after: GallerySnapshot) -> list[str]:
    """The keys of those whose walks or sources differ. Unchanged people are the same objects in both."""
    if before is after:
        return []
    replaced = [key for key, person in after.people.items() if person is not before.people.get(key)]
    deleted = sorted(before.people.keys() - after.people.keys())
    return [key for key in replaced + deleted if _labels(before.people.get(key)) != _labels(after.people.get(key))]


def _labels(person: EnrolledSubject | None) -> list[tuple[str, str | None]]:
    return [(key, walk.source) for key, walk in person.walks.items()] if person else []
