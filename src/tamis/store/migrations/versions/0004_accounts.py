"""Keys, credits, receipts and payments."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "allowances",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("used", sa.Integer(), nullable=False),
        sa.Column("resets_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index(("ix_allowances_resets_at"), "allowances", ["resets_at"])
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("prefix", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double()),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
    )
    op.create_index(("ix_api_keys_account_id"), "api_keys", ["account_id"])
    op.create_table(
        "ledger",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("account_id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(("ix_ledger_account_id"), "ledger", ["account_id"])
    op.create_table(
        "payments",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Text()),
        sa.Column("credits", sa.BigInteger(), nullable=False),
        sa.Column("refunded_share", sa.Double(), nullable=False),
        sa.Column("disputes", sa.JSON(), nullable=False),
        sa.Column("taken_back", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(("ix_payments_account_id"), "payments", ["account_id"])
    op.create_table(
        "request_log",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("account_id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("tier", sa.Text()),
        sa.Column("network", sa.Text()),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("tokens_saved", sa.Integer(), nullable=False),
        sa.Column("credits", sa.BigInteger(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(("ix_request_log_account_id"), "request_log", ["account_id"])
    op.create_index(("ix_request_log_at"), "request_log", ["at"])
    op.create_table(
        "reservations",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("node", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(("ix_reservations_account_id"), "reservations", ["account_id"])
    op.add_column("accounts", sa.Column("email", sa.Text()))
    op.add_column("accounts", sa.Column("password_hash", sa.Text()))
    op.add_column(
        "accounts", sa.Column("suspended", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column(
        "accounts", sa.Column("balance", sa.BigInteger(), server_default="0", nullable=False)
    )
    op.add_column("accounts", sa.Column("stripe_customer", sa.Text()))
    op.add_column("accounts", sa.Column("subscription", sa.Text()))
    op.add_column("accounts", sa.Column("subscription_at", sa.Double()))
    op.create_index(("ix_accounts_email"), "accounts", ["email"], unique=True)
    op.create_index(("ix_accounts_stripe_customer"), "accounts", ["stripe_customer"])
    op.execute("INSERT INTO accounts (id, created_at) SELECT 'demo', created_at FROM accounts")
