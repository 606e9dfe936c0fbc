"""Each walk's source and warning, what sources have learned, pauses, disabled webhooks, and enrolments in progress."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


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
    if op.get_bind().scalar(sa.text("SELECT id FROM events LIMIT 1")):  # their candidates may have been erased
        facts = sa.table("facts", sa.column("name", sa.Text), sa.column("value", sa.LargeBinary))
        op.bulk_insert(facts, [{"name": "swept up to", "value": b"0"}])
