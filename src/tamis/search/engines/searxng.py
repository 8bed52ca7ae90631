from tamis.search.engine import Engine, EngineFailure, Hit, Query
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    reply = await wire.json(
        "/search",
        {
            "q": query.text,
            "format": "json",
            "language": query.language,
            "time_range": query.time_range,
        },
    )
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise EngineFailure("its own engines did not answer")
    return [Hit(r["url"], r["title"], r.get("content")) for r in reply["results"]]


ENGINE = Engine(
    "searxng", None, search, "web", 1.0, notice="the instance must list `json` among its formats"
)
