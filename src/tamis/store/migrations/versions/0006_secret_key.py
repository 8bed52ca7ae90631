"""The secret key's fingerprint, and which jobs and watches have credentials."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# The length of a token that holds a webhook's signing secret and nothing else.
_BARE_TOKEN = 184


def upgrade() -> None:
    op.create_table(
        "secret_key",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("adopted_at", sa.Double, nullable=False),
    )
    for name in ("jobs", "watches"):
        op.add_column(name, sa.Column("has_credentials", sa.Boolean))
        table = sa.table(name, sa.column("sealed"), sa.column("has_credentials", sa.Boolean))
        # The others stay null until a server that has the key looks inside.
        length = sa.func.coalesce(sa.func.length(table.c.sealed), 0)
        is_bare = length == (_BARE_TOKEN if name == "watches" else 0)
        op.execute(table.update().where(is_bare).values(has_credentials=False))
