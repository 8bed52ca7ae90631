from tamis.search.engine import Engine, Hit, Query, unreadable
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    reply = await wire.json(
        "/customsearch/v1",
        {
            "key": wire.settings.google_key,
            "cx": wire.settings.google_cx,
            "q": query.text,
            "num": min(query.limit, 10),
            "gl": query.country,
            "lr": query.language and f"lang_{query.language}",
            "dateRestrict": f"{query.period}1" if query.period else None,
        },
    )
    if not reply.keys() & {"items", "searchInformation", "queries", "kind"}:
        raise unreadable()
    return [
        Hit(item["link"], item["title"], item.get("snippet")) for item in reply.get("items", [])
    ]


ENGINE = Engine(
    "google",
    "https://customsearch.googleapis.com",
    search,
    "web",
    1.1,
    needs=("google_key", "google_cx"),
    notice="Google takes no new customers for this API, and closes it on 2027-01-01",
)
