"""The schema. Every change needs a step in migrations/versions/."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

SERIAL = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()


def _sealed(name: str, kind: str) -> Column[bytes]:
    """An encrypted column. Rotating the key finds every one by this mark."""
    return Column(name, LargeBinary, nullable=False, info={"sealed_as": kind})


def place(column: Column[Any], primary_key: object) -> str:
    """What a sealed value is bound to."""
    return f"{column.info['sealed_as']} {primary_key}"


facts = Table("facts", metadata, Column("name", Text, primary_key=True), Column("value", LargeBinary, nullable=False))

subjects = Table(
    "subjects",
    metadata,
    Column("key", Text, primary_key=True),
    Column("id", Text, nullable=False),
    Column("calibration_only", Boolean, nullable=False),
    Column("name", Text),
    Column("created_at", Double, nullable=False),
    UniqueConstraint("calibration_only", "id", name="subjects_id"),
)

walks = Table(
    "walks",
    metadata,
    Column("key", Text, primary_key=True),
    Column("subject_key", Text, ForeignKey("subjects.key", ondelete="CASCADE"), nullable=False),
    Column("digest", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("model", Text, nullable=False),  # the population model that made `signature`
    _sealed("signature", "signature"),
    _sealed("outlines", "outlines"),  # late, so that reading signatures skips it
    Column("source_sha256", Text),
    Column("source", Text),  # which camera filmed it
    Column("doubt", Text),  # the code of the warning that it was enrolled with
    Column("file", Text),  # the upload's name
    Column("filmed_at", Double),  # known for a walk from a live camera
    Column("event_id", SERIAL),  # which it was taught from. The walk outlives the event
    UniqueConstraint("subject_key", "digest", name="walks_digest"),
    Index("walks_event", "event_id"),
)

# Each subject's latest change. Replicas compare the highest revision with their own.
changes = Table(
    "changes",
    metadata,
    Column("subject_key", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Index("changes_revision", "revision"),
)

# The primary keys of deleted subjects, walks, API keys and webhooks, which no restore may bring back.
erased = Table("erased", metadata, Column("key", Text, primary_key=True))

cameras = Table(
    "cameras",
    metadata,
    Column("id", Text, primary_key=True),
    _sealed("config", "camera"),  # whole, since a URL can hold a secret too
)

pauses = Table(
    "pauses",
    metadata,
    Column("camera", Text, primary_key=True),
    Column("began_at", Double, primary_key=True),
    Column("ended_at", Double),
)

# What each source has learned from passers-by: sums over many people.
sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("updated_at", Double, nullable=False),
    _sealed("sums", "source"),
)

enrolments = Table(
    "enrolments",
    metadata,
    Column("key", Text, primary_key=True),
    Column("person", LargeBinary, nullable=False),
    Column("began_at", Double, nullable=False),
)

captures = Table(
    "captures",
    metadata,
    Column("id", Text, primary_key=True),
    Column("subject_id", Text, nullable=False),
    Column("camera", Text, nullable=False),
    Column("wanted", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
)

captured_walks = Table(
    "captured_walks",
    metadata,
    Column("key", Text, primary_key=True),
    Column("capture_id", Text, ForeignKey("captures.id", ondelete="CASCADE"), nullable=False),
    Column("number", Integer, nullable=False),
    _sealed("walk", "captured walk"),
)

events = Table(
    "events",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("camera", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("subject_key", Text, ForeignKey("subjects.key", ondelete="CASCADE")),
    Column("walk", Text, nullable=False),
    Column("decision", Text),
    Column("review", Text),
    Column("walk_id", Text),  # a walk that the broker delivers twice is stored once
    Column("reviewed_by", Text),
    Index("events_camera", "camera", "id"),
    Index("events_subject", "subject_key", "id"),
    Index("events_time", "time"),
    Index("events_decision", "decision", "id"),
    Index("events_review", "decision", "review", "id"),
    Index("events_walk", "walk_id", unique=True),
    sqlite_autoincrement=True,  # ids are cursors, so none may be used twice
)

previews = Table(
    "previews",
    metadata,
    Column("event_id", SERIAL, ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
    _sealed("image", "preview"),
)

# An event's outlines, while a person may still say whose they are.
kept_walks = Table(
    "kept_walks",
    metadata,
    Column("event_id", SERIAL, ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
    Column("expires_at", Double, nullable=False),
    Column("undo_until", Double),  # set when it is assigned or dismissed; it is erased then at the latest
    Column("lead_key", Text, ForeignKey("subjects.key", ondelete="CASCADE")),  # whom it matched or resembled
    Column("assigned_key", Text, ForeignKey("subjects.key", ondelete="CASCADE")),
    Column("model", Text, nullable=False),
    _sealed("signature", "kept signature"),
    _sealed("outlines", "kept outlines"),
    Index("kept_walks_expiry", "expires_at"),
    Index("kept_walks_undo", "undo_until"),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Double, nullable=False),
    Column("filters", JSON, nullable=False),  # subjects by key
    Column("error", Text),
    _sealed("endpoint", "webhook"),
    Column("disabled", Boolean, nullable=False, server_default=false()),
    Column("name", Text),
    Column("delivered", BigInteger, nullable=False, server_default="0"),
    Column("failed", BigInteger, nullable=False, server_default="0"),
    Column("delivered_at", Double),
)

outbox = Table(
    "outbox",
    metadata,
    Column("destination", Text, primary_key=True),
    Column("event_id", SERIAL, ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
    Column("refusals", Integer, nullable=False),
    Column("due_at", Double, nullable=False),
    Index("outbox_event", "event_id"),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    UniqueConstraint("name", name="api_keys_name"),
)

audit = Table(
    "audit",
    metadata,
    Column("id", SERIAL, primary_key=True, autoincrement=False),  # Unix time in microseconds, so that logs merge
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject_key", Text),
    Column("details", JSON, nullable=False),
    Index("audit_subject", "subject_key", "id"),
)
