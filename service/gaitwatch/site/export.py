"""All that a site holds on one subject, as a zip."""

from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from gaitwatch.embedding.signature import Signature
from gaitwatch.gait import archive
from gaitwatch.pipeline.preview import preview
from gaitwatch.schema.events import EventFilter
from gaitwatch.schema.fields import data_url, moment
from gaitwatch.schema.subjects import StoredWalk
from gaitwatch.site.enrolment import describe
from gaitwatch.site.event_log import event_preview
from gaitwatch.site.gallery import Gallery, signature_of
from gaitwatch.storage.audit import AuditLog
from gaitwatch.storage.event_format import decode_events
from gaitwatch.storage.events import EventStore
from gaitwatch.storage.subjects import Subject, WalkRecord

CONTENTS = """\
subject.json           the id, name and date of enrolment
walks.jsonl            the enrolled walks, one a line
walks/*/preview.png    a walk's energy image, then one cycle of its outlines
walks/*/outlines.npz   its outlines, boxes and times, as NumPy arrays
walks/*/signature.npy  the features computed from them, one row a cycle
events.jsonl           the times at which a camera matched the subject
events/*.png           the outlines that were matched
events/*/              their outlines.npz and signature.npy, for as long as those are kept
audit.jsonl            who enrolled, searched for, changed or exported the subject
"""
# The other candidates are other people's data, and the rest is not stored with the event.
NOT_EXPORTED = {"candidates", "reviewed_by", "kept_until", "taught", "recording_url"}


def stored_walk(record: WalkRecord) -> StoredWalk:
    walk = archive.unpack(record.outlines)
    signature = record.signature
    return StoredWalk(
        id=record.key,
        created_at=moment(record.created_at),
        cycles=signature.cycles,
        quality=round(walk.quality, 2),
        view=signature.view,
        view_deg=round(signature.view_deg),
        source_sha256=record.source_sha256,
        source=record.source,
        doubt=record.doubt,
        file=record.origin.file,
        filmed_at=record.origin.filmed_at,
        event_id=record.origin.event_id,
        preview=data_url(preview(walk)),
    )


def export(subject: Subject, gallery: Gallery, event_store: EventStore, audit: AuditLog, file: IO[bytes]) -> None:
    snapshot = gallery.current()
    with ZipFile(file, "w", ZIP_DEFLATED) as package:
        package.writestr("README.txt", CONTENTS)
        package.writestr("subject.json", describe(subject, snapshot).model_dump_json(indent=2))
        walks = []
        for record in gallery.store.walks_of(subject):
            walks.append(stored_walk(record).model_dump_json(exclude={"preview"}) + "\n")
            package.writestr(f"walks/{record.key}/preview.png", preview(archive.unpack(record.outlines)))
            _write_walk(package, f"walks/{record.key}", record.outlines, record.signature)
        package.writestr("walks.jsonl", "".join(walks))
        events = []
        for page in [] if subject.calibration_only else event_store.pages(EventFilter(subject=subject.id)):
            for event in decode_events(page):
                events.append(event.named(snapshot.identities).model_dump_json(exclude=NOT_EXPORTED) + "\n")
                if event.id and (image := event_preview(event_store, event.id)):
                    package.writestr(f"events/{event.id}.png", image)
            for number, signature in event_store.kept.signatures([row.id for row in page], signature_of).items():
                if outlines := event_store.kept.outlines(number):
                    _write_walk(package, f"events/{number}", outlines, signature)
        package.writestr("events.jsonl", "".join(events))
        entries = reversed(audit.newest(None, None, subject_key=subject.key))
        package.writestr("audit.jsonl", "".join(entry.model_dump_json() + "\n" for entry in entries))


def _write_walk(package: ZipFile, folder: str, outlines: bytes, signature: Signature) -> None:
    package.writestr(f"{folder}/outlines.npz", outlines)
    with package.open(f"{folder}/signature.npy", "w") as member:
        np.save(member, signature.rows)
