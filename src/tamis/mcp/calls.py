"""Runs a tool: one call to the HTTP API, whose reply is then bounded."""

import hashlib
import json
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Any

from tamis.client.connection import Exchange, segment
from tamis.contract.errors import InvalidRequest
from tamis.contract.limits import MIB
from tamis.mcp.tools import JobPage, Paging, Tool
from tamis.mcp.window import cut

Json = dict[str, Any]
Send = Callable[[Exchange], Awaitable[Any]]

_HELD_CHARACTERS = 16 * MIB
_VOLATILE = ("meta", "warnings")


class Calls:
    def __init__(self, send: Send) -> None:
        self._send = send
        # Long replies, so that continuing one needs no second fetch.
        self._held: OrderedDict[str, str] = OrderedDict()

    async def run(self, tool: Tool, arguments: Json, headers: dict[str, str]) -> Json:
        names = ("maxChars", "cursor") if tool.is_paged else ()
        paging = Paging.checked({name: arguments.pop(name) for name in names if name in arguments})
        name, *steps = (paging.cursor or "").split(".")
        at = list(map(int, steps))
        if tool.name == "extract" and arguments.get("fields") is None and not arguments.get("list"):
            raise InvalidRequest("`extract` needs `fields`, or `list`: true.")
        if "{id}" in tool.path:
            tool.takes.checked(arguments)
            path = tool.path.format(id=segment(arguments["id"]))
            if tool.is_paged:
                query = {"cursor": name, "limit": JobPage.checked(arguments).limit}
                page = await self._send(Exchange("GET", path, query=query, headers=headers))
                return _part_of_results(page, int(name or 0), at, paging.max_chars)
            exchange = Exchange(tool.method, path, headers=headers)
        else:
            exchange = Exchange(tool.method, tool.path, arguments, headers=headers)
        if not tool.is_paged:
            whole: Json = await self._send(exchange)
            return whole
        return await self._part_of_reply(exchange, name, at, paging.max_chars)

    async def _part_of_reply(self, exchange: Exchange, name: str, at: list[int], most: int) -> Json:
        caller = _digest(dict(exchange.headers))
        held = self._held.get(caller + name)
        reply = json.loads(held) if held else await self._send(exchange)
        screenshot = reply.pop("screenshot", None)
        content = {key: value for key, value in reply.items() if key not in _VOLATILE}
        if name and name != _digest(content):
            raise InvalidRequest(
                "The content has changed since that cursor. Call again without it."
            )
        part = cut(content, at, most)
        cursor = part.following and ".".join([_digest(content), *map(str, part.following)])
        if cursor and not held:
            self._held[caller + _digest(content)] = json.dumps(reply)
            while sum(map(len, self._held.values())) > _HELD_CHARACTERS:
                self._held.popitem(last=False)
        rest = {key: reply[key] for key in _VOLATILE if key in reply}
        rest |= {"screenshot": screenshot} if screenshot and not name else {}
        return {**part.value, **rest, "nextCursor": cursor}


def _part_of_results(page: Json, after: int, at: list[int], most: int) -> Json:
    """The cursor is the job's own, then a place in that page: results' numbers may have gaps."""
    part = cut(page["results"], at, most)
    if part.following is None:
        return {"results": part.value, "nextCursor": page["nextCursor"]}
    return {"results": part.value, "nextCursor": ".".join(map(str, [after, *part.following]))}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]
