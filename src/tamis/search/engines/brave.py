from tamis.search.engine import Engine, Hit, Query, unreadable
from tamis.search.markup import without_tags
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    reply = await wire.json(
        "/res/v1/web/search",
        {
            "q": query.text,
            "count": query.limit,
            "country": query.country,
            "search_lang": query.language,
            "freshness": f"p{query.period}" if query.period else None,
            "text_decorations": "false",
        },
        headers={"x-subscription-token": wire.settings.brave_key},
    )
    if not reply.keys() & {"web", "query", "type"}:
        raise unreadable()
    results = (reply.get("web") or {}).get("results", [])
    return [Hit(r["url"], r["title"], without_tags(r.get("description"))) for r in results]


ENGINE = Engine("brave", "https://api.search.brave.com", search, "web", 1.05, needs=("brave_key",))
