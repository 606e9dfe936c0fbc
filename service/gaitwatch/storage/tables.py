"""The schema. Every change needs a step in migrations/versions/."""

from sqlalchemy import (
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
)

metadata = MetaData()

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
    Column("signature", LargeBinary, nullable=False),
    Column("outlines", LargeBinary, nullable=False),  # last, so that reading signatures skips it
    UniqueConstraint("subject_key", "digest", name="walks_digest"),
)

cameras = Table(
    "cameras",
    metadata,
    Column("id", Text, primary_key=True),
    Column("config", LargeBinary, nullable=False),  # sealed whole, since a URL can hold a secret too
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("camera", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("subject_key", Text, ForeignKey("subjects.key", ondelete="CASCADE")),
    Column("walk", Text, nullable=False),
    Index("events_camera", "camera", "id"),
    Index("events_subject", "subject_key", "id"),
    Index("events_time", "time"),
    sqlite_autoincrement=True,  # ids are cursors, so none may be used twice
)
