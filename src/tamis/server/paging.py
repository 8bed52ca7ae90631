"""The query parameters of every paged list."""

from typing import Annotated

from fastapi import Depends, Query, Request

from tamis.contract.errors import InvalidRequest

Limit = Annotated[int, Query(ge=1, le=1000)]
Before = Annotated[str | None, Query(pattern=r"^[0-9]{0,18}$")]


async def _refuse_other_parameters(request: Request) -> None:
    for name in request.query_params.keys() - {"limit", "cursor"}:
        raise InvalidRequest(f"Unknown parameter {name[:80]!r}; a list takes limit and cursor.")


STRICT_QUERY = [Depends(_refuse_other_parameters)]


def position(cursor: str | None) -> int | None:
    return int(cursor) if cursor else None
