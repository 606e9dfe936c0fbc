"""The enrolled people, and the fitted model that always reflects them."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence

from gaitwatch.gait.observation import Observation
from gaitwatch.gait.signature import Signature
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.recognition.vote import ProjectionName
from gaitwatch.storage.subjects import Subject, SubjectStore

log = logging.getLogger(__name__)

INSTANT_REFIT_PEOPLE = 40  # up to here a refit takes milliseconds, and each person changes it much
REFIT_DELAY_S = 2.0  # lets a burst of enrolments share one refit


class Gallery:
    def __init__(self, store: SubjectStore, projection: ProjectionName) -> None:
        self.store = store
        self._projection = projection
        self._changing = threading.RLock()
        self._stale, self._closing = threading.Event(), threading.Event()
        self._touched: set[str] = set()  # since the running refit took its copy
        if refreshed := store.refresh_signatures():
            log.info("recomputed %d signatures for a new population model", refreshed)
        self.ids = {subject.key: subject.id for subject in store.all() if not subject.calibration_only}
        self._walks: dict[str, list[Signature]] = defaultdict(list)
        for key, signature in store.signatures():
            self._walks[key].append(signature)
        self.recogniser = self._fitted(self._walks, set(self.ids))
        threading.Thread(target=self._refit_when_stale, name="refit", daemon=True).start()

    def walks_of(self, subject: Subject) -> list[Signature]:
        return self._walks.get(subject.key, [])

    def enrol(
        self, subject_id: str, calibration_only: bool, walks: Sequence[Observation]
    ) -> tuple[Subject, list[Observation]]:
        """Returns the walks that were new. They count from the moment that this returns."""
        with self._changing:
            subject, added = self.store.add_walks(subject_id, calibration_only, walks)
            if added:
                self._walks[subject.key] = self.walks_of(subject) + [walk.signature for walk in added]
                if not calibration_only:
                    self.ids[subject.key] = subject.id
                self._apply(subject.key)
        return subject, added

    def delete(self, subject: Subject) -> None:
        with self._changing:
            self.store.delete(subject)
            self.ids.pop(subject.key, None)
            self._walks.pop(subject.key, None)
            self._apply(subject.key)

    def close(self) -> None:
        self._closing.set()
        self._stale.set()

    def _apply(self, key: str) -> None:
        self._touched.add(key)
        if len(self._walks) <= INSTANT_REFIT_PEOPLE:
            self.recogniser = self._fitted(self._walks, set(self.ids))
        else:
            self.recogniser = self._patched(self.recogniser, key)
            self._stale.set()

    def _refit_when_stale(self) -> None:
        while self._stale.wait() and not self._closing.wait(REFIT_DELAY_S):
            with self._changing:
                self._stale.clear()
                self._touched.clear()
                walks, enrolled = dict(self._walks), set(self.ids)
            recogniser = self._fitted(walks, enrolled)
            with self._changing:
                if len(self._walks) > INSTANT_REFIT_PEOPLE:
                    for key in self._touched:
                        recogniser = self._patched(recogniser, key)
                    self.recogniser = recogniser

    def _patched(self, recogniser: Recogniser, key: str) -> Recogniser:
        return recogniser.with_subject(key, self._walks[key]) if key in self.ids else recogniser.without(key)

    def _fitted(self, walks: dict[str, list[Signature]], enrolled: set[str]) -> Recogniser:
        subjects = {key: own for key, own in walks.items() if key in enrolled}
        others = [own for key, own in walks.items() if key not in enrolled]
        return Recogniser.fit(subjects, others, self._projection)
