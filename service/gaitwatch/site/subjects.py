"""The use cases of enrolled people: subjects, and those who only serve calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

from gaitwatch.errors import NotFoundError
from gaitwatch.gait import archive
from gaitwatch.pipeline.preview import preview
from gaitwatch.schema.fields import Page
from gaitwatch.schema.subjects import Enrolment, StoredWalk, SubjectName, SubjectReport
from gaitwatch.site.clips import Clip
from gaitwatch.site.enrolment import EnrolmentOptions, describe, enrol
from gaitwatch.site.export import export, stored_walk
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.recognition_policy import RecognitionPolicy
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.subjects import SubjectStore


@dataclass(frozen=True)
class Subjects:
    """Enrols, lists, changes, exports and erases people, by the ids that users gave them."""

    store: SubjectStore
    gallery: Gallery
    events: EventStore
    policy: RecognitionPolicy
    audit: AuditLog

    def enrol(self, subject_id: str, clips: Sequence[Clip], options: EnrolmentOptions, actor: str) -> Enrolment:
        allowed = replace(options, may_search=self.policy.allows_search())
        return enrol(self.gallery, subject_id, clips, actor, allowed)

    def page(self, calibration_only: bool, search: str, after: str, limit: int) -> Page[SubjectReport]:
        found = self.store.page(calibration_only, after, limit + 1, search)
        snapshot = self.gallery.current()
        return Page.cut([describe(subject, snapshot) for subject in found], limit, lambda subject: subject.id)

    def lookup(self, search: str, limit: int) -> list[SubjectName]:
        return [SubjectName(id=each.id, name=each.name) for each in self.store.lookup(search, limit)]

    def get(self, subject_id: str, calibration_only: bool) -> SubjectReport:
        return describe(self.store.get(subject_id, calibration_only), self.gallery.current())

    def key_of(self, subject_id: str) -> str:
        return self.store.get(subject_id).key

    def rename(self, subject_id: str, calibration_only: bool, name: str | None, actor: str) -> SubjectReport:
        self.store.rename(subject_id, calibration_only, name, actor)
        return self.get(subject_id, calibration_only)

    def delete(self, subject_id: str, calibration_only: bool, actor: str) -> None:
        self.store.delete(subject_id, calibration_only, actor)
        self.gallery.model()  # drops them from the model before the answer

    def walks(self, subject_id: str, calibration_only: bool) -> list[StoredWalk]:
        subject = self.store.get(subject_id, calibration_only)
        return [stored_walk(record) for record in self.store.walks_of(subject)]

    def delete_walk(self, subject_id: str, calibration_only: bool, walk: str, actor: str) -> None:
        self.store.delete_walk(subject_id, calibration_only, walk, actor)
        self.gallery.model()

    def preview(self, subject_id: str, view_deg: float) -> bytes:
        """A PNG of the enrolled walk nearest to this view."""
        subject = self.store.get(subject_id)
        person = self.gallery.current().people.get(subject.key)
        if person and person.walks:
            nearest = min(person.walks, key=lambda key: abs(person.walks[key].signature.view_deg - view_deg))
            if record := next(self.store.walks_of(subject, nearest), None):
                return preview(archive.unpack(record.outlines))
        raise NotFoundError("no_preview", f"{subject_id!r} has no walks.")

    def export(self, subject_id: str, calibration_only: bool, file: IO[bytes], actor: str) -> None:
        subject = self.store.get(subject_id, calibration_only)
        self.audit.record(actor, "subject.export", subject.key)
        export(subject, self.gallery, self.events, self.audit, file)
