"""Verified addresses, and the tokens of mailed links."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    verified = sa.Column("email_verified", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("accounts", verified)
    op.add_column("accounts", sa.Column("pending_grant", sa.BigInteger))
    owner = sa.ForeignKey("accounts.id", ondelete="CASCADE")
    op.create_table(
        "mail_tokens",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("account_id", sa.Text, owner, nullable=False, index=True),
        sa.Column("purpose", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
