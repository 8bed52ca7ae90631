"""The tables, one file an area. Times are seconds since the epoch."""

from typing import Any

from sqlalchemy import Column, ForeignKey, MetaData, Text

metadata = MetaData()


def owner(**options: Any) -> Column[str]:
    """The column that makes a row one account's, and deletes it with that account."""
    key = ForeignKey("accounts.id", ondelete="CASCADE")
    return Column("account_id", Text, key, nullable=False, **options)
