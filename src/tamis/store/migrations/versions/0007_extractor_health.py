"""What each extractor's runs have given."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    extractor = sa.ForeignKey("extractors.id", ondelete="CASCADE")
    op.create_table(
        "extractor_health",
        sa.Column("extractor_id", sa.Text, extractor, primary_key=True),
        sa.Column("counts", sa.JSON, nullable=False),
    )
