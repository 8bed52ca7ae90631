"""Accounts, cached pages, and extractors with their versions and variants."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _belongs_to(table: str, name: str, primary_key: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Text, key, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    accounts = op.create_table(
        "accounts",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.bulk_insert(accounts, [{"id": "local", "created_at": time.time()}])
    op.create_table(
        "cached_pages",
        sa.Column("key", sa.Text, primary_key=True),
        _belongs_to("accounts", "account_id"),
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("response", sa.JSON, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_index("ix_cached_pages_account_id", "cached_pages", ["account_id"])
    op.create_table(
        "extractors",
        sa.Column("id", sa.Text, primary_key=True),
        _belongs_to("accounts", "account_id"),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("schema_key", sa.Text, nullable=False),
        sa.Column("schema", sa.JSON, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("taught_at", sa.Double, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.Column("memory", sa.JSON, nullable=False),
        sa.UniqueConstraint("account_id", "site", "schema_key", name="one_extractor_a_schema"),
    )
    op.create_table(
        "extractor_versions",
        _belongs_to("extractors", "extractor_id", primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "extractor_variants",
        _belongs_to("extractors", "extractor_id", primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
    )
    op.create_table(
        "extractor_lessons",
        _belongs_to("extractors", "extractor_id", primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("about", sa.JSON, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "extractor_leases",
        _belongs_to("accounts", "account_id", primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "model_consultations",
        _belongs_to("accounts", "account_id", primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, primary_key=True),
        sa.Column("skeleton", sa.Text, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("failed", sa.Boolean, nullable=False),
    )
