"""Walks' origins and warnings, sources, pauses, enrolments in progress, kept walks, reviewers and webhooks' state."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    for name in ("source", "doubt"):
        op.add_column("walks", sa.Column(name, sa.Text))
    op.add_column("webhooks", sa.Column("disabled", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "sources",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.Column("sums", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "pauses",
        sa.Column("camera", sa.Text, primary_key=True),
        sa.Column("began_at", sa.Double, primary_key=True),
        sa.Column("ended_at", sa.Double),
    )
    op.create_table(
        "enrolments",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("person", sa.LargeBinary, nullable=False),
        sa.Column("began_at", sa.Double, nullable=False),
    )
    _add_teaching()
    _add_delivery_counts()
    if op.get_bind().scalar(sa.text("SELECT id FROM events LIMIT 1")):  # their candidates may have been erased
        facts = sa.table("facts", sa.column("name", sa.Text), sa.column("value", sa.LargeBinary))
        op.bulk_insert(facts, [{"name": "swept up to", "value": b"0"}])


def _add_teaching() -> None:
    op.add_column("walks", sa.Column("file", sa.Text))
    op.add_column("walks", sa.Column("filmed_at", sa.Double))
    op.add_column("walks", sa.Column("event_id", SERIAL))
    op.create_index("walks_event", "walks", ["event_id"])
    op.add_column("events", sa.Column("reviewed_by", sa.Text))
    op.create_table(
        "kept_walks",
        sa.Column("event_id", SERIAL, sa.ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("undo_until", sa.Double),
        sa.Column("lead_key", sa.Text, sa.ForeignKey("subjects.key", ondelete="CASCADE")),
        sa.Column("assigned_key", sa.Text, sa.ForeignKey("subjects.key", ondelete="CASCADE")),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("signature", sa.LargeBinary, nullable=False),
        sa.Column("outlines", sa.LargeBinary, nullable=False),
        sa.Index("kept_walks_expiry", "expires_at"),
        sa.Index("kept_walks_undo", "undo_until"),
    )


def _add_delivery_counts() -> None:
    op.add_column("webhooks", sa.Column("name", sa.Text))
    for name in ("delivered", "failed"):
        op.add_column("webhooks", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("webhooks", sa.Column("delivered_at", sa.Double))
