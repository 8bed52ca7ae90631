"""A job's report, its retries, its budget by URL pattern, and the records of its lists."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("other_kind", "retrying", "retryable", "retried"):
        op.add_column("jobs", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("next_retry_at", sa.Double))
    op.add_column("jobs", sa.Column("patterns", sa.JSON))
    op.add_column("jobs", sa.Column("report", sa.JSON))
    for column in (
        sa.Column("pattern", sa.Text, nullable=False, server_default=""),
        sa.Column("record", sa.JSON),
        sa.Column("list_so_far", sa.JSON),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("retry_at", sa.Double),
    ):
        op.add_column("job_frontier", column)
    op.drop_index("frontier_order", "job_frontier")
    op.create_index(
        "frontier_order",
        "job_frontier",
        ["job_id", "state", "origin", "pattern", "depth", "position"],
    )
    op.add_column(
        "job_results", sa.Column("retryable", sa.Boolean, nullable=False, server_default=sa.false())
    )
