"""Histories are read a page at a time, from the newest row back."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, Select

from tamis.store.database import Database


async def newest_first(
    database: Database, query: Select[Any], before: int | None, limit: int
) -> tuple[Sequence[Row[Any]], str | None]:
    """The rows, and the cursor of the next page. `query` selects an `id` that counts up."""
    number = query.selected_columns.id
    query = query if before is None else query.where(number < before)
    page = query.order_by(number.desc()).limit(limit + 1)
    rows = await database.read(lambda connection: connection.execute(page).all())
    return rows[:limit], str(rows[limit - 1].id) if len(rows) > limit else None
