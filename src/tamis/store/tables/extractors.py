from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, Table, Text, UniqueConstraint

from tamis.store.tables import metadata, owner


def _extractor() -> Column[str]:
    key = ForeignKey("extractors.id", ondelete="CASCADE")
    return Column("extractor_id", Text, key, primary_key=True)


extractors = Table(
    "extractors",
    metadata,
    Column("id", Text, primary_key=True),
    owner(),
    Column("site", Text, nullable=False),
    Column("schema_key", Text, nullable=False),
    Column("schema", JSON, nullable=False),
    Column("version", Integer, nullable=False),
    Column("updated_at", Double, nullable=False),
    UniqueConstraint("account_id", "site", "schema_key", name="one_extractor_a_schema"),
)

versions = Table(
    "extractor_versions",
    metadata,
    _extractor(),
    Column("version", Integer, primary_key=True),
    Column("reason", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

variants = Table(
    "extractor_variants",
    metadata,
    _extractor(),
    Column("version", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("source", Text, nullable=False),
    Column("spec", JSON, nullable=False),
)
