"""API keys, the audit log, erasures, previews, reviews, captures and deliveries."""

import time

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("walks", sa.Column("source_sha256", sa.Text))
    op.create_table(
        "changes",
        sa.Column("subject_key", sa.Text, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Index("changes_revision", "revision"),
    )
    op.create_table("erased", sa.Column("key", sa.Text, primary_key=True))
    _add_captures()
    _extend_events()
    _add_deliveries()
    _add_keys_and_audit()


def _add_captures() -> None:
    op.create_table(
        "captures",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("subject_id", sa.Text, nullable=False),
        sa.Column("camera", sa.Text, nullable=False),
        sa.Column("wanted", sa.Integer, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "captured_walks",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("capture_id", sa.Text, sa.ForeignKey("captures.id", ondelete="CASCADE"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("walk", sa.LargeBinary, nullable=False),
    )


def _extend_events() -> None:
    for name in ("decision", "review", "walk_id"):
        op.add_column("events", sa.Column(name, sa.Text))
    if op.get_bind().dialect.name == "sqlite":
        op.execute("UPDATE events SET decision = json_extract(walk, '$.decision')")
    else:  # format 1 was never stored on PostgreSQL, so there are no rows to fill
        op.alter_column("events", "id", type_=sa.BigInteger)
        op.execute("ALTER SEQUENCE events_id_seq AS bigint")
    op.create_index("events_decision", "events", ["decision", "id"])
    op.create_index("events_review", "events", ["decision", "review", "id"])
    op.create_index("events_walk", "events", ["walk_id"], unique=True)
    op.create_table(
        "previews",
        sa.Column("event_id", SERIAL, sa.ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("image", sa.LargeBinary, nullable=False),
    )


def _add_deliveries() -> None:
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("filters", sa.JSON, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("endpoint", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "outbox",
        sa.Column("destination", sa.Text, primary_key=True),
        sa.Column("event_id", SERIAL, sa.ForeignKey("events.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("refusals", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Index("outbox_event", "event_id"),
    )


def _add_keys_and_audit() -> None:
    keys = op.create_table(
        "api_keys",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.UniqueConstraint("name", name="api_keys_name"),
    )
    if digest := op.get_bind().scalar(sa.text("SELECT value FROM facts WHERE name = 'admin key'")):
        op.execute("DELETE FROM facts WHERE name = 'admin key'")
        op.bulk_insert(keys, [{"hash": digest.hex(), "name": "admin", "role": "admin", "created_at": time.time()}])
    op.create_table(
        "audit",
        sa.Column("id", SERIAL, primary_key=True, autoincrement=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject_key", sa.Text),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Index("audit_subject", "subject_key", "id"),
    )
