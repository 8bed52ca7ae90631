"""The query parameters of every paged list."""

from typing import Annotated

from fastapi import Query

Limit = Annotated[int, Query(ge=1, le=1000)]
Before = Annotated[str | None, Query(pattern=r"^[0-9]{0,18}$")]


def position(cursor: str | None) -> int | None:
    return int(cursor) if cursor else None
