"""The use cases of stored events."""

from collections.abc import Iterator
from dataclasses import dataclass

from gaitwatch.errors import NotFoundError
from gaitwatch.events.feed import Feed
from gaitwatch.events.spreadsheet import csv_chunks
from gaitwatch.gait import archive
from gaitwatch.pipeline.preview import preview
from gaitwatch.schema.events import Event, EventFilter, EventQuery, Review
from gaitwatch.schema.fields import Page
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.events import EventStore


@dataclass(frozen=True)
class EventLog:
    """Lists, exports and reviews events, with their subjects named."""

    store: EventStore
    feed: Feed
    gallery: Gallery
    audit: AuditLog

    def page(self, query: EventQuery) -> Page[Event]:
        found = self.store.find(query.model_copy(update={"limit": query.limit + 1}))
        return Page.cut(self.feed.named(found), query.limit, lambda event: event.id)

    def get(self, event_id: int) -> Event:
        return self.feed.named([self.store.get(event_id)])[0]

    def last_id(self) -> int:
        return self.store.last_id()

    def export_csv(self, wanted: EventFilter, actor: str) -> Iterator[str]:
        keys = [self.gallery.store.get(wanted.subject).key] if wanted.subject else []
        self.audit.record(actor, "events.export", *keys)
        return csv_chunks(self.store.pages(wanted), lambda: self.gallery.current().identities)

    def preview(self, event_id: int) -> bytes:
        if image := event_preview(self.store, event_id):
            return image
        raise NotFoundError("no_preview", "Only a match that is not rejected, or a walk that is kept, has a preview.")

    def review(self, event_id: int, review: Review, actor: str) -> Event:
        return self.feed.named([self.store.review(event_id, review, actor)])[0]


def event_preview(store: EventStore, event_id: int) -> bytes | None:
    """Drawn from the walk's outlines while those are kept. The stored one is coarser."""
    outlines = store.kept.outlines(event_id)
    return preview(archive.unpack(outlines)) if outlines else store.preview(event_id)
