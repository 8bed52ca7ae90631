from sqlalchemy import Column, Double, Table, Text

from tamis.store.tables import metadata

accounts = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Double, nullable=False),
)
