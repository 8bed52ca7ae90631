"""The Apprise targets of jobs and watches, and of each delivery."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table in ("jobs", "watches"):
        op.add_column(table, sa.Column("notify_targets", sa.JSON))
    op.add_column("deliveries", sa.Column("target", sa.Text))
    op.add_column("deliveries", sa.Column("target_number", sa.Integer))
