"""The tables, one file an area. Times are seconds since the epoch."""

from typing import Any

from sqlalchemy import BigInteger, Column, ForeignKey, Integer, MetaData, Text

metadata = MetaData()


def serial() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def owner(nullable: bool = False, **options: Any) -> Column[str]:
    """The column that makes a row one account's, and deletes it with that account."""
    key = ForeignKey("accounts.id", ondelete="CASCADE")
    return Column("account_id", Text, key, nullable=nullable, **options)
