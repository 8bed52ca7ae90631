from tamis.search.engine import Engine, Hit, Query
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    language = query.language or "en"
    reply = await wire.json(
        "/w/api.php",
        {
            "action": "wbsearchentities",
            "format": "json",
            "search": query.text,
            "language": language,
            "uselang": language,
            "limit": query.limit,
        },
    )
    return [
        Hit(
            f"{ENGINE.origin}/wiki/{item['id']}",
            item.get("label") or item["id"],
            item.get("description"),
        )
        for item in reply["search"]
    ]


ENGINE: Engine = Engine(
    "wikidata",
    "https://www.wikidata.org",
    search,
    "reference",
    0.85,
    rate=(10, 60),
    keyed_rate=("contact", 200),
    filters_by_time=False,
)
