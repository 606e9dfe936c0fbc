"""Subjects, their walks, cameras and events."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "facts", sa.Column("name", sa.Text, primary_key=True), sa.Column("value", sa.LargeBinary, nullable=False)
    )
    op.create_table(
        "subjects",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("calibration_only", sa.Boolean, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.UniqueConstraint("calibration_only", "id", name="subjects_id"),
    )
    op.create_table(
        "walks",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("subject_key", sa.Text, sa.ForeignKey("subjects.key", ondelete="CASCADE"), nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("signature", sa.LargeBinary, nullable=False),
        sa.Column("outlines", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("subject_key", "digest", name="walks_digest"),
    )
    op.create_table(
        "cameras", sa.Column("id", sa.Text, primary_key=True), sa.Column("config", sa.LargeBinary, nullable=False)
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("camera", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("subject_key", sa.Text, sa.ForeignKey("subjects.key", ondelete="CASCADE")),
        sa.Column("walk", sa.Text, nullable=False),
        sa.Index("events_camera", "camera", "id"),
        sa.Index("events_subject", "subject_key", "id"),
        sa.Index("events_time", "time"),
        sqlite_autoincrement=True,
    )
