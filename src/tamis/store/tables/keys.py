from sqlalchemy import Column, Double, Integer, Table, Text

from tamis.store.tables import metadata

# One row: which key the database's secrets are under.
secret_key = Table(
    "secret_key",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("fingerprint", Text, nullable=False),
    Column("adopted_at", Double, nullable=False),
)
